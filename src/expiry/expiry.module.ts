import { Module } from '@nestjs/common';
import { Expiry } from './expiry.js';
import { HoldStore } from './hold-store.js';
import { PaymentHolds } from './payment-holds.js';

@Module({ providers: [Expiry, HoldStore, PaymentHolds], exports: [Expiry, PaymentHolds] })
export class ExpiryModule {}
