import { Controller, Get, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes } from '../../auth/admin.guard.js';
import { DigitsField } from '../../http/validation/fields.js';
import { JSON_TYPE } from '../../http/server/json-reply.js';
import { Operation } from '../../http/operation.js';
import { QueryOf, SaleId } from '../../http/request.js';
import { choice, integer, listOf, named, object, time } from '../../http/schemas.js';
import { KEEP_REFUSALS_SECONDS } from '../../database/retention.js';
import { SaleActivity } from './sale-activity.js';
import { Vitals } from '../../metrics/vitals.js';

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

class SaleActivityQuery {
  @DigitsField(1, KEEP_REFUSALS_SECONDS, { optional: true, default: DEFAULT_SECONDS })
  seconds?: string;
}

@ApiTags('Admin: reports')
@AdminRoutes()
@Controller('v1/admin')
export class LiveController {
  constructor(
    private readonly vitals: Vitals,
    private readonly activity: SaleActivity,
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
}
