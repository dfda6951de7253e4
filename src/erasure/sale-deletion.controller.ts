import { Controller, Delete, Get, Req } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { noteActivity, noteNameless } from '../auth/admin-keys/activity-details.js';
import { AdminRoutes } from '../auth/admin.guard.js';
import type { SaleDeletion as SaleDeletionView } from '../client/resources.js';
import { Operation } from '../http/operation.js';
import { SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { SaleDeletion } from './sale-deletion.js';

const DELETION_SCHEMA = schema.named(
  'SaleDeletion',
  schema.object({
    orders: schema.integer,
    payments: schema.integer,
    entries: schema.integer,
    refusal: { ...schema.nullable(schema.text), description: 'Why the sale cannot be deleted now.' },
  }),
);

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class SaleDeletionController {
  constructor(private readonly deletion: SaleDeletion) {}

  @Get('deletion')
  @Operation({ id: 'previewSaleDeletion', summary: 'What deleting the sale would remove', reply: DELETION_SCHEMA })
  preview(@SaleId() saleId: string): Promise<SaleDeletionView> {
    return this.deletion.preview(saleId);
  }

  @Delete()
  @Operation({
    id: 'deleteSale',
    summary: 'Deletes a sale that never had an order, or a test sale with all that it made',
    description: "A test sale is kept while it holds money from a provider's live mode. After a 503, send it again.",
    status: 204,
    refusals: ['invalid_state'],
  })
  delete(@SaleId() saleId: string, @Req() request: FastifyRequest): Promise<void> {
    return this.deletion.delete(saleId, (title) => {
      noteNameless(request);
      noteActivity(request, { title });
    });
  }
}
