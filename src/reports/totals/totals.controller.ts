import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../../auth/admin.guard.js';
import { Operation } from '../../http/operation.js';
import { SaleId } from '../../http/request.js';
import { integer, money, named, object } from '../../http/schemas.js';
import { ORDER_STATUS_NAMES } from '../../ledger/records/order-status.js';
import { SaleTotals, type Totals } from './sale-totals.js';

const TOTALS_SCHEMA = named(
  'SaleTotals',
  object({
    orders: object(Object.fromEntries(ORDER_STATUS_NAMES.map((status) => [status, integer]))),
    revenue: { ...money, description: 'The amounts of paid and refunded orders.' },
    refunded: { ...money, description: "Of payments in the sale's currency, also those that bought nothing." },
  }),
);

@ApiTags('Admin: reports')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class TotalsController {
  constructor(private readonly totals: SaleTotals) {}

  @Get('totals')
  @Operation({
    id: 'getSaleTotals',
    summary: "A sale's orders by their present status, and its money",
    description: 'As MySQL had them at most a second ago.',
    reply: TOTALS_SCHEMA,
  })
  read(@SaleId() saleId: string): Promise<Totals> {
    return this.totals.of(saleId);
  }
}
