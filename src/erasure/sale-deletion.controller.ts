import { Controller, Delete, Get, Req } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { noteActivity, noteNameless } from '../auth/admin-keys/activity-details.js';
import { AdminRoutes } from '../auth/admin.guard.js';
import type { SaleDeletion } from '../client/resources.js';
import { Operation } from '../http/operation.js';
import { SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { Ledger } from '../ledger/ledger.js';
import { saleScript } from '../ledger/sale-script.js';
import { HAS_ORDERS, SaleEditor } from '../sales/sale-editor.js';
import { NO_SALE, Sales } from '../sales/sales.js';
import { SaleRemoval } from './sale-removal.js';

const CLOSE_TEST = saleScript(import.meta.url, 'close-test');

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
  constructor(
    private readonly sales: Sales,
    private readonly editor: SaleEditor,
    private readonly removal: SaleRemoval,
    private readonly ledger: Ledger,
    private readonly flusher: Flusher,
  ) {}

  @Get('deletion')
  @Operation({ id: 'previewSaleDeletion', summary: 'What deleting the sale would remove', reply: DELETION_SCHEMA })
  async preview(@SaleId() saleId: string): Promise<SaleDeletion> {
    const { sale, reading } = await this.sales.get(saleId);
    if (reading) await this.flusher.drain(saleId);
    const contents = await this.removal.contentsOf(saleId);
    if (sale.test) return { ...contents, refusal: (await this.removal.refusalOf(saleId))?.detail ?? null };
    return { ...contents, refusal: contents.orders > 0 ? HAS_ORDERS.detail : null };
  }

  @Delete()
  @Operation({
    id: 'deleteSale',
    summary: 'Deletes a sale that never had an order, or a test sale with all that it made',
    description: "A test sale is kept while it holds money from a provider's live mode. After a 503, send it again.",
    status: 204,
    refusals: ['invalid_state'],
  })
  async delete(@SaleId() saleId: string, @Req() request: FastifyRequest): Promise<void> {
    const state = await this.sales.find(saleId);
    if (state && !state.sale.test) return this.editor.remove(saleId);
    if (!state && !(await this.removal.unfinished()).includes(saleId)) throw NO_SALE;
    // The sale's activity entries go too.
    noteNameless(request);
    noteActivity(request, { title: state?.sale.title });
    if (state?.reading) await this.close(saleId);
    await this.removal.remove(saleId);
  }

  /** Live money that comes between the look and the close leaves the sale closed, and the removal refuses it. */
  private async close(saleId: string): Promise<void> {
    await this.flusher.drain(saleId);
    const refusal = await this.removal.refusalOf(saleId);
    if (refusal) throw refusal;
    const answer = await this.ledger.run(saleId, CLOSE_TEST);
    if (answer) await this.ledger.untilStored(answer);
  }
}
