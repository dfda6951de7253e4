import { Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { ActivityLog } from '../auth/admin-keys/activity-log.js';
import { type CrowdCall, CrowdRoute } from '../http/crowd/crowd-route.js';
import { markReplayed, sendJson } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { NO_ORDER } from '../orders/order-finder.js';
import { NewPayment } from './payment.dto.js';
import { Payments } from './payments.js';
import { SETTLEMENT_SCHEMA, settlementView } from './settlement.js';

const OPERATION = 'recordPayment';

const CONFLICT = new Problem(
  'idempotency_conflict',
  'This reference was recorded with another amount, adjustment or currency.',
).coded('reference_reused');

/** Every winner's money may come this way, so it is a crowd route. No interceptor sees it, so it logs its own activity. */
@ApiTags('Admin: payments')
@Controller('v1/admin/orders/:orderId/payments')
export class ShopPaymentController {
  constructor(
    private readonly payments: Payments,
    private readonly activity: ActivityLog,
  ) {}

  @Post()
  @CrowdRoute({ caller: 'shop', body: NewPayment, skipsQueue: true })
  @Operation({
    id: OPERATION,
    summary: 'Records money that has arrived for an order',
    description:
      'The money pays for the order or is a refund due, so ship on `order.paid` and never on this 201 alone. The same provider and reference on the same order is a repeat. Money for an order of a cart is for the whole cart, and `order` is then its first.',
    status: 201,
    reply: SETTLEMENT_SCHEMA,
    refusals: ['idempotency_conflict'],
  })
  async record({ request, reply, body }: CrowdCall<{ orderId: string }, NewPayment>): Promise<void> {
    const money = { orderId: request.params.orderId, adjustment: 0, ...body };
    const outcome = await this.payments.record(money).catch((error: unknown) => {
      this.activity.noteFailure(OPERATION, request, error);
      throw error;
    });
    if (!outcome) throw NO_ORDER;
    if (outcome.kind === 'conflict') throw CONFLICT;
    const view = settlementView(outcome);
    if (outcome.kind === 'recorded') await this.activity.record(OPERATION, request, 201, view);
    markReplayed(reply, outcome.kind === 'replayed');
    sendJson(reply, 201, view);
  }
}
