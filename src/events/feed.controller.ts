import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../auth/admin.guard.js';
import { Database } from '../database/database.js';
import { ChoiceField, IdField, SlugField } from '../http/validation/fields.js';
import { Operation } from '../http/operation.js';
import { limitOf, PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { QueryOf } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { LOSS_REASONS } from '../ledger/records/records.js';
import { EVENT_TYPES, type EventType } from '../ledger/records/changes.js';
import { type EventView, eventView, lastEventId, readEvents } from '../ledger/flush/event-log.js';
import { MOVE_CAUSES } from '../ledger/records/stock-moves.js';
import { PAYMENT_SCHEMA } from '../ledger/payment-view.js';
import { ORDER_SCHEMA, STOCK_READING_SCHEMA } from '../ledger/views.js';
import { readOrderEvents } from './order-events.js';

function eventSchema(name: string, prefix: string, data: schema.Schema): schema.Schema {
  const type = schema.choice(EVENT_TYPES.filter((candidate) => candidate.startsWith(prefix)));
  return schema.named(
    name,
    schema.object({ id: schema.text, type, createdAt: schema.time, test: schema.boolean, data }),
  );
}

const STOCK_MOVE_SCHEMA = schema.named(
  'StockMove',
  schema.object(
    {
      saleId: schema.text,
      sku: { ...schema.text, description: "For shared stock, its owner's." },
      delta: { ...schema.integer, description: 'The store subtracts it from its own count, once for each event id.' },
      cause: schema.choice(MOVE_CAUSES),
      reason: { ...schema.text, description: 'Of an adjustment.' },
    },
    ['reason'],
  ),
);

const SALE_START_SCHEMA = schema.object({ saleId: schema.text, title: schema.text, startsAt: schema.time });

const LOST_ENTRY_SCHEMA = schema.object({
  saleId: schema.text,
  buyerId: schema.text,
  sku: schema.text,
  reason: schema.choice(LOSS_REASONS),
});

const EVENT_SCHEMA = schema.named('FeedEvent', {
  oneOf: [
    eventSchema('OrderEvent', 'order.', ORDER_SCHEMA),
    eventSchema('PaymentEvent', 'payment.', PAYMENT_SCHEMA),
    eventSchema('SaleEvent', 'sale.closed', STOCK_READING_SCHEMA),
    eventSchema('SaleStartEvent', 'sale.started', SALE_START_SCHEMA),
    eventSchema('StockEvent', 'stock.', STOCK_MOVE_SCHEMA),
    eventSchema('EntryEvent', 'entry.', LOST_ENTRY_SCHEMA),
  ],
});

class FeedQuery extends PageQuery {
  @SlugField({ optional: true })
  saleId?: string;

  @ChoiceField(EVENT_TYPES, { optional: true })
  type?: EventType;

  @IdField({ optional: true, description: "Only this order's events, and those of its payments." })
  orderId?: string;

  @ChoiceField(['true', 'false'], {
    optional: true,
    description:
      'If true, the events of test sales alone. Otherwise they are left out, unless `orderId` names a test order.',
  })
  test?: string;
}

@ApiTags('Admin: events')
@AdminRoutes()
@Controller('v1/admin/events')
export class FeedController {
  constructor(private readonly database: Database) {}

  @Get()
  @Operation({
    id: 'listEvents',
    summary: 'Events, oldest first',
    description:
      "`nextCursor` is never null, and a reader that follows it sees every event once. An event's `id` is a cursor too.",
    reply: schema.object({ data: schema.listOf(EVENT_SCHEMA), nextCursor: schema.text }),
  })
  async list(@QueryOf(FeedQuery) query: FeedQuery): Promise<{ data: EventView[]; nextCursor: string }> {
    const { cursor = '0', saleId, type, orderId } = query;
    const test = query.test === undefined ? undefined : query.test === 'true';
    // Read first: every event up to this id has committed, so the search below cannot miss one of them.
    const newestId = await lastEventId(this.database);
    if (!/^\d{1,15}$/.test(cursor) || Number(cursor) > newestId) {
      throw Problem.invalidField('cursor', 'is not a cursor of this feed', 'cursor');
    }
    const limit = limitOf(query);
    const events = orderId
      ? await readOrderEvents(this.database, Number(cursor), limit, { orderId, saleId, type, test })
      : await readEvents(this.database, Number(cursor), limit, { saleId, types: type && [type], test: test ?? false });
    const lastId = events.at(-1)?.id ?? 0;
    // A short page moves on past what the filters left out, so that the next poll does not search it again.
    const nextId = events.length < limit ? Math.max(lastId, newestId) : lastId;
    return { data: events.map(eventView), nextCursor: String(nextId) };
  }
}
