import { Module } from '@nestjs/common';
import { IdsModule } from '../ids/ids.module.js';
import { LedgerModule } from '../ledger/ledger.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { AdminPaymentsController } from './admin-payments.controller.js';
import { ClosedPayments } from './closed-payments.js';
import { Payments } from './payments.js';
import { SandboxController } from './sandbox.controller.js';

@Module({
  imports: [LedgerModule, IdsModule, OrdersModule],
  controllers: [AdminPaymentsController],
  providers: [Payments, ClosedPayments],
  exports: [Payments],
})
export class PaymentsModule {}

@Module({ imports: [PaymentsModule, OrdersModule], controllers: [SandboxController] })
export class SandboxModule {}
