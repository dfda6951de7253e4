import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../../auth/admin.guard.js';
import type { StatementRow } from '../../client/resources.js';
import { Database } from '../../database/database.js';
import { Operation } from '../../http/operation.js';
import type { Page } from '../../http/paging.js';
import { QueryOf } from '../../http/request.js';
import * as schema from '../../http/schemas.js';
import { MOVEMENT_KINDS } from '../../ledger/records/payment-record.js';
import { StatementQuery } from './statement.dto.js';
import { listStatement } from './statement.js';

const ROW_SCHEMA = schema.named(
  'StatementRow',
  schema.object({
    id: schema.text,
    createdAt: { ...schema.time, description: 'When it was stored.' },
    kind: schema.choice(['payment', ...MOVEMENT_KINDS]),
    amount: { ...schema.money, description: 'In the minor unit. Negative if money has left the shop.' },
    currency: schema.text,
    provider: schema.text,
    reference: schema.text,
    paymentId: schema.text,
    orderId: { ...schema.text, description: 'The order or cart that the payment was first recorded for.' },
    saleId: schema.nullable(schema.text),
  }),
);

@ApiTags('Admin: payments')
@AdminRoutes()
@Controller('v1/admin/statement')
export class StatementController {
  constructor(private readonly database: Database) {}

  @Get()
  @Operation({
    id: 'listStatement',
    summary: 'One row for each movement of money, oldest first',
    description: "A row never changes. A payment's rows add up to what the shop has kept of it.",
    reply: schema.pageSchema(ROW_SCHEMA),
  })
  list(@QueryOf(StatementQuery) query: StatementQuery): Promise<Page<StatementRow>> {
    return listStatement(this.database, query);
  }
}
