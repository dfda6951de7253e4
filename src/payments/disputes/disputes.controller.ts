import { Controller, Put, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes, NeedsRole } from '../../auth/admin.guard.js';
import { Operation } from '../../http/operation.js';
import { Problem } from '../../http/problems/problem.js';
import { IdParam, JsonBody } from '../../http/request.js';
import { markReplayed } from '../../http/server/json-reply.js';
import { ChoiceField, IntegerField } from '../../http/validation/fields.js';
import { DISPUTE_STATUSES } from '../../ledger/records/payment-record.js';
import { MAX_AMOUNT, SETTLEMENT_SCHEMA, settlementView, type SettlementView } from '../settlement.js';
import { Refunds } from '../refunds/refunds.js';

class NewDispute {
  @ChoiceField(DISPUTE_STATUSES)
  status!: (typeof DISPUTE_STATUSES)[number];

  @IntegerField(1, MAX_AMOUNT, {
    optional: true,
    description: "What is disputed, without fees. Default: as recorded before, or else the payment's amount.",
  })
  amount?: number;
}

@ApiTags('Admin: payments')
@AdminRoutes()
@Controller('v1/admin/payments/:paymentId/dispute')
export class DisputesController {
  constructor(private readonly refunds: Refunds) {}

  @Put()
  @NeedsRole('shop')
  @Operation({
    id: 'recordDispute',
    summary: 'Records that a payment is disputed, or how that has ended. Safe to repeat',
    description: 'The order stays as it is. A call that changes nothing has `Idempotent-Replayed: true`.',
    reply: SETTLEMENT_SCHEMA,
    refusals: ['invalid_state'],
  })
  async record(
    @IdParam('paymentId', 'payment') paymentId: string,
    @JsonBody(NewDispute) dispute: NewDispute,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SettlementView> {
    const settlement = await this.refunds.recordDispute(paymentId, dispute);
    if (!settlement) throw Problem.notFound('payment');
    markReplayed(reply, settlement.isReplay);
    return settlementView(settlement);
  }
}
