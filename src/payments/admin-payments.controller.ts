import { Controller, Get, Post, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import { markReplayed } from '../http/json-reply.js';
import { Operation } from '../http/operation.js';
import type { Page } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { IdParam, JsonBody, QueryOf } from '../http/request.js';
import { pageSchema } from '../http/schemas.js';
import { PAYMENT_SCHEMA, type PaymentView } from '../ledger/payment-view.js';
import { NO_ORDER } from '../orders/order-finder.js';
import { OrderId } from '../orders/orders.controller.js';
import { NewPayment, PaymentsQuery, Refund } from './payment.dto.js';
import { Payments } from './payments.js';
import { Refunds } from './refunds/refunds.js';
import { SETTLEMENT_SCHEMA, type SettlementView, settlementView } from './settlement.js';

@ApiTags('Admin: payments')
@AdminRoutes()
@Controller('v1/admin')
export class AdminPaymentsController {
  constructor(
    private readonly payments: Payments,
    private readonly refunds: Refunds,
  ) {}

  @Post('orders/:orderId/payments')
  @NeedsRole('shop')
  @Operation({
    id: 'recordPayment',
    summary: 'Records money that has arrived for an order',
    description:
      'The money pays for the order or is a refund due, so ship on `order.paid` and never on this 201 alone. The same provider and reference on the same order is a repeat. Money for an order of a cart is for the whole cart, and `order` is then its first.',
    status: 201,
    reply: SETTLEMENT_SCHEMA,
    refusals: ['idempotency_conflict'],
  })
  async record(
    @OrderId() orderId: string,
    @JsonBody(NewPayment) body: NewPayment,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SettlementView> {
    const outcome = await this.payments.receive(orderId, () =>
      this.payments.record({ orderId, adjustment: 0, ...body }),
    );
    if (!outcome) throw NO_ORDER;
    if (outcome.kind === 'conflict') {
      throw new Problem(
        'idempotency_conflict',
        'This reference was recorded with another amount, adjustment or currency.',
      );
    }
    markReplayed(reply, outcome.kind === 'replayed');
    return settlementView(outcome);
  }

  @Post('payments/:paymentId/refund')
  @NeedsRole('shop')
  @Operation({
    id: 'recordRefund',
    summary: 'Records a full or partial refund that the shop has made. Safe to repeat',
    description: 'A call that changes nothing has `Idempotent-Replayed: true`.',
    reply: SETTLEMENT_SCHEMA,
    refusals: ['invalid_state'],
  })
  async refund(
    @IdParam('paymentId', 'payment') paymentId: string,
    @JsonBody(Refund, { required: false }) body: Refund,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SettlementView> {
    const settlement = await this.refunds.record(paymentId, body);
    if (!settlement) throw Problem.notFound('payment');
    markReplayed(reply, settlement.isReplay);
    return settlementView(settlement);
  }

  @Get('payments')
  @Operation({ id: 'listPayments', summary: 'Payments, newest first', reply: pageSchema(PAYMENT_SCHEMA) })
  list(@QueryOf(PaymentsQuery) query: PaymentsQuery): Promise<Page<PaymentView>> {
    return this.payments.list(query);
  }
}
