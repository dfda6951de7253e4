import { Controller, Post, Req, Res } from '@nestjs/common';
import { ApiBody, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { RequestActivity } from '../auth/admin-keys/request-activity.js';
import { AdminTokens } from '../auth/admin-tokens.js';
import { AdminRoutes, NeedsRole, requireRole } from '../auth/admin.guard.js';
import { compileValidator } from '../http/validation/compiled-validation.js';
import { Direct } from '../http/crowd/direct.js';
import { MAX_FIELD_VALUES } from '../http/server/json-bounds.js';
import { markReplayed, sendJson } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { ProblemFilter } from '../http/problems/problem-filter.js';
import { jsonOf } from '../http/request.js';
import { refuseQuery } from '../http/server/strict-requests.js';
import { NO_ORDER } from '../orders/order-finder.js';
import type { OrderRequest } from '../orders/orders.controller.js';
import { NewPayment } from './payment.dto.js';
import { Payments } from './payments.js';
import { type PaymentOutcome, SETTLEMENT_SCHEMA, settlementView } from './settlement.js';

const OPERATION = 'recordPayment';
const ROLE = 'shop';

const CONFLICT = new Problem(
  'idempotency_conflict',
  'This reference was recorded with another amount, adjustment or currency.',
);

const validate = compileValidator(NewPayment);

/** Every winner's money may come this way, so the route is direct: it checks the role and logs the activity itself. */
@ApiTags('Admin: payments')
@AdminRoutes()
@Controller('v1/admin/orders/:orderId/payments')
export class ShopPaymentController {
  constructor(
    private readonly payments: Payments,
    private readonly tokens: AdminTokens,
    private readonly activity: RequestActivity,
    private readonly problems: ProblemFilter,
  ) {}

  @Post()
  @Direct()
  @NeedsRole(ROLE)
  @ApiBody({ type: NewPayment })
  @Operation({
    id: OPERATION,
    summary: 'Records money that has arrived for an order',
    description:
      'The money pays for the order or is a refund due, so ship on `order.paid` and never on this 201 alone. The same provider and reference on the same order is a repeat. Money for an order of a cart is for the whole cart, and `order` is then its first.',
    status: 201,
    reply: SETTLEMENT_SCHEMA,
    refusals: ['idempotency_conflict'],
  })
  record(@Req() request: OrderRequest, @Res() reply: FastifyReply): void {
    this.answer(request, reply).catch((error: unknown) => this.problems.answer(error, reply));
  }

  private async answer(request: OrderRequest, reply: FastifyReply): Promise<void> {
    await requireRole(this.tokens, request, ROLE);
    refuseQuery(request);
    const outcome = await this.pay(request.params.orderId, validate(jsonOf(request, MAX_FIELD_VALUES))).catch(
      (error: unknown) => {
        this.activity.noteFailure(OPERATION, request, error);
        throw error;
      },
    );
    if (!outcome) throw NO_ORDER;
    if (outcome.kind === 'conflict') throw CONFLICT;
    const view = settlementView(outcome);
    if (outcome.kind === 'recorded') await this.activity.record(OPERATION, request, 201, view);
    markReplayed(reply, outcome.kind === 'replayed');
    sendJson(reply, 201, view);
  }

  private pay(orderId: string, body: NewPayment): Promise<PaymentOutcome | undefined> {
    return this.payments.receive(orderId, () => this.payments.record({ orderId, adjustment: 0, ...body }));
  }
}
