import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../../auth/admin.guard.js';
import { Operation } from '../../http/operation.js';
import type { Page } from '../../http/paging.js';
import { QueryOf, SaleId } from '../../http/request.js';
import { integer, money, named, object, pageSchema, time } from '../../http/schemas.js';
import { MAX_PERIODS, TrendQuery } from './trend.dto.js';
import { type TrendPeriod, Trends } from './trends.js';

const PERIOD_SCHEMA = named(
  'TrendPeriod',
  object({
    start: time,
    created: integer,
    paid: integer,
    expired: integer,
    revenue: { ...money, description: 'Order amounts in minor units, by time of payment and before refunds.' },
    refunded: { ...money, description: "Money refunded in the sale's currency, less refunds that failed." },
  }),
);

@ApiTags('Admin: reports')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class TrendsController {
  constructor(private readonly trends: Trends) {}

  @Get('trend')
  @Operation({
    id: 'getTrend',
    summary: 'Orders, revenue and refunds for each period, oldest first',
    description: `An order counts at each of its changes, so one that was paid late is both expired and paid. Empty periods are zeros. More than ${MAX_PERIODS} periods is a 400.`,
    reply: pageSchema(PERIOD_SCHEMA),
  })
  trend(@SaleId() saleId: string, @QueryOf(TrendQuery) query: TrendQuery): Promise<Page<TrendPeriod>> {
    return this.trends.of(saleId, query);
  }
}
