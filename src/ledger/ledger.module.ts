import { Module } from '@nestjs/common';
import { Audit } from './audit.js';
import { FlushJobs } from './flush-jobs.js';
import { Flusher } from './flusher.js';
import { Ledger } from './ledger.js';
import { OpenSales } from './open-sales.js';
import { SaleStore } from './sale-store.js';
import { Sweep } from './sweep.js';
import { Verifier } from './verifier.js';

@Module({
  providers: [SaleStore, Flusher, FlushJobs, Verifier, OpenSales, Ledger, Sweep, Audit],
  exports: [Ledger, Flusher, OpenSales, Sweep, Audit],
})
export class LedgerModule {}
