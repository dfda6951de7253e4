import { Module } from '@nestjs/common';
import { Expiry } from './expiry.js';
import { HoldStore } from './hold-store.js';
import { PaymentHolds } from './payment-holds.js';
import { Pulse } from './pulse.js';

@Module({ providers: [Expiry, HoldStore, PaymentHolds, Pulse], exports: [Expiry, PaymentHolds, Pulse] })
export class ExpiryModule {}
