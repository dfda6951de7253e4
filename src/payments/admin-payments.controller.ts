import { Controller, Get, Post, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import { Database } from '../database/database.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import type { Page } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { IdParam, JsonBody, QueryOf } from '../http/request.js';
import { pageSchema } from '../http/schemas.js';
import { PAYMENT_SCHEMA, type PaymentView } from '../ledger/payment-view.js';
import { listPayments } from './payment-filters.js';
import { PaymentsQuery, Refund } from './payment.dto.js';
import { Refunds } from './refunds/refunds.js';
import { SETTLEMENT_SCHEMA, type SettlementView, settlementView } from './settlement.js';

@ApiTags('Admin: payments')
@AdminRoutes()
@Controller('v1/admin')
export class AdminPaymentsController {
  constructor(
    private readonly database: Database,
    private readonly refunds: Refunds,
  ) {}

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
    return listPayments(this.database, query);
  }
}
