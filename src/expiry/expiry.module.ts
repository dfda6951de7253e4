import { Module } from '@nestjs/common';
import { LedgerModule } from '../ledger/ledger.module.js';
import { Expiry } from './expiry.js';
import { HoldStore } from './hold-store.js';
import { PaymentHolds } from './payment-holds.js';

@Module({ imports: [LedgerModule], providers: [Expiry, HoldStore, PaymentHolds], exports: [Expiry, PaymentHolds] })
export class ExpiryModule {}
