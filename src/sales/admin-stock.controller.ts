import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import type { AuditReport, StockAdjustment, StockReading } from '../client/resources.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { JsonBody, retryKeyOf, SaleId } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { Audit } from '../ledger/audit/audit.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { STOCK_READING_SCHEMA, stockReading } from '../ledger/views.js';
import { isoTime } from '../runtime/iso-time.js';
import { NewStockAdjustment } from './sale.dto.js';
import { NO_SALE, Sales } from './sales.js';
import { StockAdjustments } from './stock-adjustments.js';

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
    private readonly adjustments: StockAdjustments,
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
    const { adjustment, isReplay } = await this.adjustments.apply(saleId, retryKey, body);
    markReplayed(reply, isReplay);
    const { id, sku, delta, reason, createdAt } = adjustment;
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
