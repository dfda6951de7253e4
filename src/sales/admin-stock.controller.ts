import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import type { AuditReport, StockAdjustment, StockReading } from '../client/resources.js';
import { Problem } from '../http/problems/problem.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { JsonBody, retryKeyOf, SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { Ids } from '../ids/ids.js';
import { Audit } from '../ledger/audit/audit.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { Ledger } from '../ledger/ledger.js';
import { ADJUSTMENT } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { STOCK_READING_SCHEMA, stockReading } from '../ledger/views.js';
import { isoTime } from '../runtime/iso-time.js';
import { stockShared, WORTH_TOO_MUCH } from './item-rules.js';
import { untilInForce } from './sale-editor.js';
import { CLOSED } from './sale-rules.js';
import { MAX_STOCK, NewStockAdjustment } from './sale.dto.js';
import { NO_SALE, Sales } from './sales.js';

const ADJUST = saleScript(import.meta.url, 'adjust-stock');

const ADJUSTMENT_SCHEMA = schema.named(
  'StockAdjustment',
  schema.object({
    id: schema.text,
    sku: schema.text,
    delta: schema.integer,
    reason: schema.text,
    createdAt: schema.time,
  }),
);

const AUDIT_SCHEMA = schema.named(
  'AuditReport',
  schema.object({
    saleId: schema.text,
    ok: schema.boolean,
    findings: schema.listOf(schema.object({ code: schema.text, detail: schema.text })),
  }),
);

@ApiTags('Admin: stock')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class AdminStockController {
  constructor(
    private readonly sales: Sales,
    private readonly ledger: Ledger,
    private readonly ids: Ids,
    private readonly audit: Audit,
    private readonly flusher: Flusher,
  ) {}

  @Get('stock')
  @Operation({ id: 'getStock', summary: "One consistent reading of a sale's stock", reply: STOCK_READING_SCHEMA })
  async stock(@SaleId() saleId: string): Promise<StockReading> {
    const { items, reading } = await this.sales.get(saleId);
    return stockReading(saleId, items, reading ? reading.seq - reading.flushedSeq : 0);
  }

  @Post('stock-adjustments')
  @Operation({
    id: 'adjustStock',
    summary: 'Adds units to an item, or takes free ones off',
    status: 201,
    reply: ADJUSTMENT_SCHEMA,
    retryKey: 'required',
    refusals: ['insufficient_stock', 'invalid_state', 'idempotency_conflict'],
  })
  async adjust(
    @SaleId() saleId: string,
    @JsonBody(NewStockAdjustment) body: NewStockAdjustment,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<StockAdjustment> {
    const retryKey = retryKeyOf(request);
    if (retryKey === undefined) throw Problem.invalidField('Idempotency-Key', 'is required', 'required');
    const record = ADJUSTMENT.encode({ ...body, retryKey, id: this.ids.next(), createdAt: 0 });
    const answer = await this.ledger.run(saleId, ADJUST, [record, MAX_STOCK]);
    if (!answer) throw (await this.sales.closed(saleId)) ? CLOSED : NO_SALE;

    const [outcome, value = ''] = answer.values;
    switch (outcome) {
      case 'conflict':
        throw new Problem('idempotency_conflict', 'This Idempotency-Key was used for another adjustment.').coded(
          'adjustment_request_reused',
        );
      case 'no_item':
        throw Problem.notFound('item');
      case 'insufficient_stock':
        throw new Problem('insufficient_stock', `Only ${value} units are free to take off.`, {
          available: Number(value),
        }).coded('too_few_free', { count: Number(value) });
      case 'too_many':
        throw Problem.invalidField('delta', `would take the item's total above ${MAX_STOCK}`, 'total_too_high', {
          max: MAX_STOCK,
        });
      case 'worth_too_much':
        throw Problem.invalid([{ field: 'delta', ...WORTH_TOO_MUCH }]);
      case 'shared':
        throw Problem.invalid([{ field: 'sku', ...stockShared(value) }]);
    }
    await untilInForce(this.ledger, answer);
    markReplayed(reply, outcome === 'replayed');
    const { id, sku, delta, reason, createdAt } = ADJUSTMENT.decode(value);
    return { id, sku, delta, reason, createdAt: isoTime(createdAt) };
  }

  @Get('audit')
  @Operation({
    id: 'auditSale',
    summary: 'Compares Redis with MySQL, and checks that the books add up',
    reply: AUDIT_SCHEMA,
  })
  async report(@SaleId() saleId: string): Promise<AuditReport> {
    const report = await this.audit.of(saleId);
    if (!report) throw NO_SALE;
    return report;
  }

  @Post('parked-changes/retry')
  @Operation({
    id: 'retryParkedChanges',
    summary: 'Offers MySQL the changes that it rejected, now. Workers do so every ten seconds',
    reply: schema.object({ parked: { ...schema.integer, description: 'How many it rejects still.' } }),
  })
  async retryParked(@SaleId() saleId: string): Promise<{ parked: number }> {
    await this.sales.get(saleId);
    return { parked: await this.flusher.retryParked(saleId) };
  }
}
