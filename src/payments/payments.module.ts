import { Module } from '@nestjs/common';
import { KeysModule } from '../auth/admin-keys/keys.module.js';
import { BansModule } from '../bans/bans.module.js';
import { Settings } from '../config/settings.js';
import { ExpiryModule } from '../expiry/expiry.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { AdminPaymentsController, SandboxController, ShopPaymentController } from './payments.controller.js';
import { AppliedPayments } from './applied-payments.js';
import { Commits } from './commits.js';
import { DisputesController } from './disputes/disputes.controller.js';
import { Payments } from './payments.js';
import { alipayReader } from './providers/alipay.js';
import { NotificationResults } from './providers/notification-results.js';
import { NotificationsController, READERS, type Readers } from './providers/notifications.controller.js';
import { stripeReader } from './providers/stripe.js';
import { wechatReader } from './providers/wechat.js';
import { RefundReports } from './refunds/refund-reports.js';
import { RefundStore } from './refunds/refund-store.js';
import { Refunds } from './refunds/refunds.js';
import { StatementController } from './statement/statement.controller.js';

async function readersFor(settings: Settings): Promise<Readers> {
  const environment = settings.servesApi ? settings.environment : {};
  return {
    stripe: await stripeReader(environment),
    wechat: wechatReader(environment),
    alipay: await alipayReader(environment),
  };
}

const readers = { provide: READERS, useFactory: readersFor, inject: [Settings] };

@Module({
  imports: [KeysModule, BansModule, OrdersModule, ExpiryModule],
  controllers: [
    ShopPaymentController,
    AdminPaymentsController,
    DisputesController,
    StatementController,
    SandboxController,
    NotificationsController,
  ],
  providers: [Payments, AppliedPayments, Commits, Refunds, RefundStore, RefundReports, NotificationResults, readers],
  exports: [Payments, Refunds, NotificationResults],
})
export class PaymentsModule {}
