import { Module } from '@nestjs/common';
import { LedgerModule } from '../ledger/ledger.module.js';
import { Expiry } from './expiry.js';

@Module({ imports: [LedgerModule], providers: [Expiry], exports: [Expiry] })
export class ExpiryModule {}
