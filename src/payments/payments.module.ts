import { Module } from '@nestjs/common';
import { KeysModule } from '../auth/admin-keys/keys.module.js';
import { BansModule } from '../bans/bans.module.js';
import { ExpiryModule } from '../expiry/expiry.module.js';
import { IdsModule } from '../ids/ids.module.js';
import { LedgerModule } from '../ledger/ledger.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { AdminPaymentsController } from './admin-payments.controller.js';
import { ClosedPayments } from './closed-payments.js';
import { Commits } from './commits.js';
import { Payments } from './payments.js';
import { NotificationResults } from './providers/notification-results.js';
import { RefundReports } from './refunds/refund-reports.js';
import { RefundStore } from './refunds/refund-store.js';
import { Refunds } from './refunds/refunds.js';
import { SandboxController } from './sandbox.controller.js';
import { ShopPaymentController } from './shop-payment.controller.js';

@Module({
  imports: [KeysModule, BansModule, LedgerModule, IdsModule, OrdersModule, ExpiryModule],
  controllers: [ShopPaymentController, AdminPaymentsController, SandboxController],
  providers: [Payments, Commits, ClosedPayments, Refunds, RefundStore, RefundReports, NotificationResults],
  exports: [Payments, Refunds, NotificationResults],
})
export class PaymentsModule {}
