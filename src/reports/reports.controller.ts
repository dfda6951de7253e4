import { Controller, Get, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import { Operation } from '../http/operation.js';
import type { Page } from '../http/paging.js';
import { QueryOf, SaleId } from '../http/request.js';
import { choice, integer, listOf, money, named, object, pageSchema, time } from '../http/schemas.js';
import { DigitsField } from '../http/validation/fields.js';
import { JSON_TYPE } from '../http/server/json-reply.js';
import { KEEP_REFUSALS_SECONDS } from '../database/retention.js';
import { ORDER_STATUS_NAMES } from '../ledger/records/order-status.js';
import { SaleTotals, type Totals } from './totals/sale-totals.js';
import { MAX_PERIODS, TrendQuery } from './trends/trend.dto.js';
import { type TrendPeriod, Trends } from './trends/trends.js';
import { SaleActivity } from './live/sale-activity.js';
import { Vitals } from '../metrics/vitals.js';

const DEFAULT_SECONDS = 120;

interface Health {
  redis: 'up' | 'down';
  mysql: 'up' | 'down';
  backlog: number;
  parked: number;
}

const HEALTH_SCHEMA = named(
  'DeploymentHealth',
  object({
    redis: choice(['up', 'down']),
    mysql: choice(['up', 'down']),
    backlog: { ...integer, description: 'Changes that MySQL does not have yet. The last known while Redis is down.' },
    parked: { ...integer, description: 'Changes that MySQL has rejected. The last known while it is down.' },
  }),
);

const SECOND_SCHEMA = named(
  'ActivitySecond',
  object({
    start: time,
    created: integer,
    paid: integer,
    expired: integer,
    refusals: { type: 'object', additionalProperties: integer, description: 'Refused purchases by problem code.' },
  }),
);

const TOTALS_SCHEMA = named(
  'SaleTotals',
  object({
    orders: object(Object.fromEntries(ORDER_STATUS_NAMES.map((status) => [status, integer]))),
    revenue: { ...money, description: 'The amounts of paid and refunded orders.' },
    refunded: { ...money, description: "Of payments in the sale's currency, also those that bought nothing." },
  }),
);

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

class SaleActivityQuery {
  @DigitsField(1, KEEP_REFUSALS_SECONDS, { optional: true, default: DEFAULT_SECONDS })
  seconds?: string;
}

@ApiTags('Admin: reports')
@AdminRoutes()
@Controller('v1/admin')
export class ReportsController {
  constructor(
    private readonly vitals: Vitals,
    private readonly activity: SaleActivity,
    private readonly totals: SaleTotals,
    private readonly trends: Trends,
  ) {}

  @Get('health')
  @Operation({
    id: 'getDeploymentHealth',
    summary: 'Whether Redis and MySQL answer, and how far MySQL is behind',
    reply: HEALTH_SCHEMA,
  })
  async health(): Promise<Health> {
    const { isRedisUp, isMysqlUp, backlog, parked } = await this.vitals.read();
    return { redis: isRedisUp ? 'up' : 'down', mysql: isMysqlUp ? 'up' : 'down', backlog, parked };
  }

  @Get('sales/:saleId/activity')
  @Operation({
    id: 'getSaleActivity',
    summary: "A sale's last whole seconds on all instances, oldest first",
    reply: object({ data: listOf(SECOND_SCHEMA) }),
  })
  async saleActivity(
    @SaleId() saleId: string,
    @QueryOf(SaleActivityQuery) query: SaleActivityQuery,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<string> {
    const json = await this.activity.json(saleId, Number(query.seconds ?? DEFAULT_SECONDS));
    void reply.header('content-type', JSON_TYPE);
    return json;
  }

  @Get('sales/:saleId/totals')
  @Operation({
    id: 'getSaleTotals',
    summary: "A sale's orders by their present status, and its money",
    description: 'As MySQL had them at most a second ago.',
    reply: TOTALS_SCHEMA,
  })
  saleTotals(@SaleId() saleId: string): Promise<Totals> {
    return this.totals.of(saleId);
  }

  @Get('sales/:saleId/trend')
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
