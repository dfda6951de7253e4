import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ActivityLog } from '../auth/admin-keys/activity-log.js';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import { BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import { Settings } from '../config/settings.js';
import { Database } from '../database/database.js';
import { type CrowdCall, CrowdRoute } from '../http/crowd/crowd-route.js';
import { Operation } from '../http/operation.js';
import type { Page } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { IdParam, JsonBody, QueryOf, retryKeyOf } from '../http/request.js';
import { pageSchema } from '../http/schemas.js';
import { markReplayed } from '../http/server/json-reply.js';
import { PAYMENT_SCHEMA, type PaymentView } from '../ledger/payment-view.js';
import { NO_ORDER, OrderFinder } from '../orders/order-finder.js';
import { OrderId } from '../orders/orders.controller.js';
import { AppliedPayments } from './applied-payments.js';
import { listPayments } from './payment-filters.js';
import { NewPayment, PaymentsQuery, PaymentTarget, Refund } from './payment.dto.js';
import { Payments } from './payments.js';
import { Refunds } from './refunds/refunds.js';
import { amountDue, SETTLEMENT_SCHEMA, settlementView, type SettlementView } from './settlement.js';

const OPERATION = 'recordPayment';

const CONFLICT = new Problem(
  'idempotency_conflict',
  'This reference was recorded with another amount, adjustment or currency.',
).coded('reference_reused');

/** Every winner's money may come this way, so it is a crowd route. */
@ApiTags('Admin: payments')
@Controller('v1/admin/orders/:orderId/payments')
export class ShopPaymentController {
  constructor(
    private readonly payments: Payments,
    private readonly activity: ActivityLog,
  ) {}

  @Post()
  @CrowdRoute({ caller: 'shop', body: NewPayment })
  @Operation({
    id: OPERATION,
    summary: 'Records money that has arrived for an order',
    description:
      'The money pays for the order or is a refund due, so ship on `order.paid` and never on this 201 alone. The same provider and reference on the same order is a repeat. Money for an order of a cart is for the whole cart, and `order` is then its first.',
    status: 201,
    reply: SETTLEMENT_SCHEMA,
    refusals: ['idempotency_conflict'],
  })
  record(call: CrowdCall<{ orderId: string }, NewPayment>): Promise<void> {
    return this.activity.logAndSend(OPERATION, call, 201, async () => {
      const outcome = await this.payments.record({ orderId: call.request.params.orderId, adjustment: 0, ...call.body });
      if (!outcome) throw NO_ORDER;
      if (outcome.kind === 'conflict') throw CONFLICT;
      return { view: settlementView(outcome), isChanged: outcome.kind === 'recorded' };
    });
  }
}

/** Pays with no money. Outside `--demo`, only the orders of a test sale are there for it. */
@ApiTags('Orders')
@BuyerRoutes()
@Controller('v1/orders/:orderId/sandbox-payment')
export class SandboxController {
  constructor(
    private readonly payments: Payments,
    private readonly finder: OrderFinder,
    private readonly settings: Settings,
  ) {}

  @Post()
  @Operation({
    id: 'payInSandbox',
    summary: 'Pays for an order with no money, in a test sale or under `--demo`',
    status: 201,
    reply: SETTLEMENT_SCHEMA,
  })
  async pay(
    @BuyerId() buyerId: string,
    @OrderId() orderId: string,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SettlementView> {
    // Before `record`, or any buyer could have any order held.
    const order = (await this.finder.read(orderId))?.order;
    if (order?.buyerId !== buyerId || !(order.test || this.settings.mode.demo)) throw NO_ORDER;
    const due = amountDue(order);
    const amount = Math.max(0, due + order.checkoutAdjustment);
    const outcome = await this.payments.record({
      orderId: order.id,
      provider: 'sandbox',
      reference: order.cartId ?? order.id,
      amount,
      adjustment: amount - due,
      currency: order.currency,
    });
    if (!outcome) throw NO_ORDER;
    markReplayed(reply, outcome.kind !== 'recorded');
    return settlementView(outcome);
  }
}

@ApiTags('Admin: payments')
@AdminRoutes()
@Controller('v1/admin')
export class AdminPaymentsController {
  constructor(
    private readonly database: Database,
    private readonly refunds: Refunds,
    private readonly applied: AppliedPayments,
  ) {}

  @Post('payments/:paymentId/apply')
  @NeedsRole('shop')
  @Operation({
    id: 'applyPayment',
    summary: 'Lets a refund due buy an order after all. Safe to repeat',
    description:
      'The order must be in the same open sale and currency, and be unpaid, or expired while the stock, the line and the limits allow it. Any difference in amount becomes the `adjustment`.',
    reply: SETTLEMENT_SCHEMA,
    refusals: ['invalid_state'],
  })
  async apply(
    @IdParam('paymentId', 'payment') paymentId: string,
    @JsonBody(PaymentTarget, { required: false }) { orderId }: PaymentTarget,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SettlementView> {
    const settlement = await this.applied.apply(paymentId, orderId);
    markReplayed(reply, settlement.isReplay);
    return settlementView(settlement);
  }

  @Post('payments/:paymentId/refund')
  @NeedsRole('shop')
  @Operation({
    id: 'recordRefund',
    summary: 'Records a full or partial refund that the shop has made. Safe to repeat',
    description: 'A call that changes nothing has `Idempotent-Replayed: true`.',
    reply: SETTLEMENT_SCHEMA,
    refusals: ['invalid_state'],
    retryKey: 'optional',
  })
  async refund(
    @IdParam('paymentId', 'payment') paymentId: string,
    @JsonBody(Refund, { required: false }) body: Refund,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SettlementView> {
    const settlement = await this.refunds.record(paymentId, { ...body, retryKey: retryKeyOf(request) });
    if (!settlement) throw Problem.notFound('payment');
    markReplayed(reply, settlement.isReplay);
    return settlementView(settlement);
  }

  @Get('payments')
  @Operation({ id: 'listPayments', summary: 'Payments, newest first', reply: pageSchema(PAYMENT_SCHEMA) })
  list(@QueryOf(PaymentsQuery) query: PaymentsQuery): Promise<Page<PaymentView>> {
    return listPayments(this.database, query);
  }
}
