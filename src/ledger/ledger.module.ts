import { Global, Module } from '@nestjs/common';
import { Audit } from './audit/audit.js';
import { FlushJobs } from './flush/flush-jobs.js';
import { Flusher } from './flush/flusher.js';
import { Ledger } from './ledger.js';
import { OpenSales } from './open-sales.js';
import { SaleStore } from './sale-store.js';
import { Sweep } from './sweep.js';
import { MissingSales } from './recovery/missing-sales.js';
import { Verifier } from './recovery/verifier.js';

@Global()
@Module({
  providers: [SaleStore, Flusher, FlushJobs, Verifier, MissingSales, OpenSales, Ledger, Sweep, Audit],
  exports: [Ledger, Flusher, OpenSales, Sweep, Audit, SaleStore, Verifier],
})
export class LedgerModule {}
