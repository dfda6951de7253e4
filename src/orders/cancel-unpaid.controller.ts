import { Controller, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { noteActivity } from '../auth/admin-keys/activity-details.js';
import { AdminRoutes } from '../auth/admin.guard.js';
import { NameField, TextField } from '../http/validation/fields.js';
import { MAX_SKU_LENGTH } from '../http/validation/formats.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { JsonBody, SaleId } from '../http/request.js';
import { integer, object } from '../http/schemas.js';
import { OrderChanges } from './order-changes.js';

class UnpaidCancellation {
  @TextField(500, { description: 'Each buyer sees it, as `cancelReason`.', example: 'The price was wrong.' })
  reason!: string;

  @NameField(MAX_SKU_LENGTH, { optional: true, description: 'Only the orders of this item, with their whole carts.' })
  sku?: string;
}

@ApiTags('Admin: orders')
@AdminRoutes()
@Controller('v1/admin/sales')
export class CancelUnpaidController {
  constructor(private readonly changes: OrderChanges) {}

  @Post(':saleId/cancel-unpaid')
  @Operation({
    id: 'cancelUnpaid',
    summary: 'Cancels every order that waits for its payment now',
    description: 'Orders made meanwhile are left. After a 503 some may be cancelled: send it again for the rest.',
    reply: object({ cancelled: { ...integer, description: 'How many orders this request cancelled.' } }),
    refusals: ['invalid_state'],
  })
  async cancelUnpaid(
    @SaleId() saleId: string,
    @JsonBody(UnpaidCancellation) body: UnpaidCancellation,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ cancelled: number }> {
    const cancelled = await this.changes.cancelUnpaid(saleId, body);
    markReplayed(reply, cancelled === 0);
    noteActivity(request, { reason: body.reason, sku: body.sku, cancelled });
    return { cancelled };
  }
}
