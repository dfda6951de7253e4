import type { StockReading } from '../../client/resources.js';
import { Conditions } from '../../database/conditions.js';
import { quoted } from '../../database/escape.js';
import type { Sql } from '../../database/session.js';
import { isoTime } from '../../runtime/iso-time.js';
import { type Change, ENTRY_LOST, EVENT_TYPES, type EventType, parseChanges } from '../records/changes.js';
import { PAYMENT } from '../records/payment-record.js';
import { ORDER } from '../records/records.js';
import { type PaymentView, paymentView } from '../payment-view.js';
import { type OrderView, orderView } from '../views.js';

// One row holds many events, since a row for each would double the work of a flush.
const EVENTS_PER_ROW = 250;
const BYTES_PER_ROW = 256 * 1024;
const MAX_ROWS_PER_READ = 64;

const BITS = new Map<string, number>(EVENT_TYPES.map((type, at) => [type, 1 << at])).set(
  ENTRY_LOST.tag,
  ENTRY_LOST.bit,
);

// A row holds only tests or none.
const TEST_BIT = 1 << 29;

/** An event as stored. Its record is an order's or a payment's, or for `sale.closed` the time, the stock reading and a test's flag. */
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
  test: boolean;
  data: OrderView | PaymentView | StockReading;
}

export interface EventFilter {
  saleId?: string;
  types?: readonly EventType[];
  /** By default both tests and real events. */
  test?: boolean;
  untilId?: number;
}

/** The counter's row stays locked until the commit, so ids become visible in order. These go last in a transaction. */
export function appendEventsSql(saleId: string | null, changes: Change[]): string[] {
  const events = changes.filter(({ tag }) => BITS.has(tag));
  if (events.length === 0) return [];
  let eventsAfter = events.length;
  const rows: { eventsAfter: number; types: number; records: string[]; length: number }[] = [];
  // A sale's orders are all alike, so only one is decoded. Real money can be paid for a test order.
  let isTestOrder: boolean | undefined;
  for (const { tag, record } of events) {
    const isTest = tag.startsWith('order.')
      ? (isTestOrder ??= ORDER.decode(record).test)
      : tag !== ENTRY_LOST.tag && eventView({ id: 0, type: tag as EventType, saleId, record }).test;
    const testBit = isTest ? TEST_BIT : 0;
    let row = rows.at(-1);
    if (
      !row ||
      row.records.length === EVENTS_PER_ROW ||
      row.length > BYTES_PER_ROW ||
      (row.types & TEST_BIT) !== testBit
    ) {
      rows.push((row = { eventsAfter: 0, types: testBit, records: [], length: 0 }));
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
  const { untilId = Infinity, test } = filter;
  const events: StoredEvent[] = [];
  for (let rowLimit = 4, after = afterId; ; rowLimit = Math.min(rowLimit * 4, MAX_ROWS_PER_READ)) {
    const where = new Conditions()
      .and('last_id > ?', after)
      // A row is stored under the id of its last event.
      .and(`last_id < ? + ${EVENTS_PER_ROW}`, filter.untilId)
      .and('sale_id = ?', filter.saleId)
      .and('types & ?', wanted)
      .and(`types & ${TEST_BIT} = ?`, test === undefined ? undefined : Number(test) * TEST_BIT);
    const rows = await sql.query<{ last_id: string; sale_id: string | null; changes: string }>(
      `SELECT last_id, sale_id, changes FROM event_batches WHERE ${where.sql} ORDER BY last_id LIMIT ${rowLimit}`,
      where.values,
    );
    for (const row of rows) {
      const changes = parseChanges(row.changes);
      after = Number(row.last_id);
      for (const [at, { tag, record }] of changes.entries()) {
        const id = after - changes.length + at + 1;
        if (id > untilId) return events;
        if (id <= afterId || (BITS.get(tag)! & wanted) === 0) continue;
        if (events.push({ id, type: tag as EventType, saleId: row.sale_id, record }) === limit) return events;
      }
    }
    if (rows.length < rowLimit) return events;
  }
}

export function eventView({ id, type, saleId, record }: StoredEvent): EventView {
  const view = (atMs: number, test: boolean, data: EventView['data']): EventView => ({
    id: String(id),
    type,
    createdAt: isoTime(atMs),
    test,
    data,
  });
  if (type === 'sale.closed') {
    const [closedAt, reading = '', testFlag] = record.split('\t');
    return view(Number(closedAt), testFlag === '1', JSON.parse(reading) as StockReading);
  }
  if (type.startsWith('payment.')) {
    const payment = PAYMENT.decode(record);
    const atMs = payment.refundedAt ?? payment.refundChangedAt ?? payment.createdAt;
    return view(atMs, payment.test, paymentView(saleId, payment));
  }
  const order = ORDER.decode(record);
  return view(order.updatedAt, order.test, orderView(saleId!, order));
}
