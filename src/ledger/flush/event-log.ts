import { Conditions } from '../../database/conditions.js';
import { quoted } from '../../database/escape.js';
import type { Sql } from '../../database/session.js';
import { isoTime } from '../../runtime/iso-time.js';
import { type Change, ENTRY_LOST, EVENT_TYPES, type EventType, parseChanges } from '../records/changes.js';
import { PAYMENT } from '../records/payment-record.js';
import { ORDER } from '../records/records.js';
import { type PaymentView, paymentView } from '../payment-view.js';
import { type OrderView, orderView, type StockReading } from '../views.js';

// One row holds many events, since a row for each would double the work of a flush.
const EVENTS_PER_ROW = 250;
const BYTES_PER_ROW = 256 * 1024;
const MAX_ROWS_PER_READ = 64;

const BITS = new Map<string, number>(EVENT_TYPES.map((type, at) => [type, 1 << at])).set(
  ENTRY_LOST.tag,
  ENTRY_LOST.bit,
);

/** An event as stored. Its record is an order's or a payment's, or for `sale.closed` the time and the stock reading. */
export interface StoredEvent {
  id: number;
  type: EventType;
  saleId: string | null;
  record: string;
}

export interface EventView {
  id: string;
  type: EventType;
  createdAt: string;
  data: OrderView | PaymentView | StockReading;
}

export interface EventFilter {
  saleId?: string;
  types?: readonly EventType[];
}

/** The counter's row stays locked until the commit, so ids become visible in order. These go last in a transaction. */
export function appendEventsSql(saleId: string | null, changes: Change[]): string[] {
  const events = changes.filter(({ tag }) => BITS.has(tag));
  if (events.length === 0) return [];
  let eventsAfter = events.length;
  const rows: { eventsAfter: number; types: number; records: string[]; length: number }[] = [];
  for (const { tag, record } of events) {
    let row = rows.at(-1);
    if (!row || row.records.length === EVENTS_PER_ROW || row.length > BYTES_PER_ROW) {
      rows.push((row = { eventsAfter: 0, types: 0, records: [], length: 0 }));
    }
    row.eventsAfter = --eventsAfter;
    row.types |= BITS.get(tag)!;
    row.records.push(`${tag}\t${record}`);
    row.length += record.length;
  }
  const sale = saleId === null ? 'NULL' : quoted(saleId);
  const values = rows.map(
    (row) => `(LAST_INSERT_ID()-${row.eventsAfter},${sale},${row.types},${quoted(row.records.join('\n'))})`,
  );
  return [
    // LAST_INSERT_ID carries the counter's new value to the next statement.
    `UPDATE event_counter SET last_id = LAST_INSERT_ID(last_id + ${events.length})`,
    `INSERT INTO event_batches (last_id, sale_id, types, changes) VALUES ${values.join()}`,
  ];
}

export async function lastEventId(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ last_id: string }>('SELECT last_id FROM event_counter');
  return Number(row?.last_id);
}

/** Up to `limit` events after `afterId`, oldest first. Fewer than `limit` means that there are no more for now. */
export async function readEvents(
  sql: Sql,
  afterId: number,
  limit: number,
  filter: EventFilter = {},
): Promise<StoredEvent[]> {
  const wanted = (filter.types ?? EVENT_TYPES).reduce((bits, type) => bits | BITS.get(type)!, 0);
  const events: StoredEvent[] = [];
  for (let rowLimit = 4, after = afterId; ; rowLimit = Math.min(rowLimit * 4, MAX_ROWS_PER_READ)) {
    const where = new Conditions().and('last_id > ?', after).and('sale_id = ?', filter.saleId).and('types & ?', wanted);
    const rows = await sql.query<{ last_id: string; sale_id: string | null; changes: string }>(
      `SELECT last_id, sale_id, changes FROM event_batches WHERE ${where.sql} ORDER BY last_id LIMIT ${rowLimit}`,
      where.values,
    );
    for (const row of rows) {
      const changes = parseChanges(row.changes);
      after = Number(row.last_id);
      for (const [at, { tag, record }] of changes.entries()) {
        const id = after - changes.length + at + 1;
        if (id <= afterId || (BITS.get(tag)! & wanted) === 0) continue;
        if (events.push({ id, type: tag as EventType, saleId: row.sale_id, record }) === limit) return events;
      }
    }
    if (rows.length < rowLimit) return events;
  }
}

export function eventView({ id, type, saleId, record }: StoredEvent): EventView {
  const view = (atMs: number, data: EventView['data']): EventView => ({
    id: String(id),
    type,
    createdAt: isoTime(atMs),
    data,
  });
  if (type === 'sale.closed') {
    const [closedAt, reading = ''] = record.split('\t');
    return view(Number(closedAt), JSON.parse(reading) as StockReading);
  }
  if (type.startsWith('payment.')) {
    const payment = PAYMENT.decode(record);
    return view(payment.refundedAt ?? payment.refundChangedAt ?? payment.createdAt, paymentView(saleId, payment));
  }
  const order = ORDER.decode(record);
  return view(order.updatedAt, orderView(saleId!, order));
}
