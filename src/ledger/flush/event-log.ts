import type { FeedEvent, LostEntry, SaleStart, StockReading } from '../../client/resources.js';
import { Conditions } from '../../database/conditions.js';
import { quoted } from '../../database/escape.js';
import type { Sql } from '../../database/session.js';
import { isoTime } from '../../runtime/iso-time.js';
import { bitOf, type Change, ENTRY_LOST, EVENT_TYPES, type EventType, parseChanges } from '../records/changes.js';
import { PAYMENT } from '../records/payment-record.js';
import { ORDER } from '../records/records.js';
import { decodeMove, STOCK_MOVED } from '../records/stock-moves.js';
import { paymentView } from '../payment-view.js';
import { orderView } from '../views.js';

// One row holds many events, since a row for each would double the work of a flush.
const EVENTS_PER_ROW = 250;
const BYTES_PER_ROW = 256 * 1024;
const MAX_ROWS_PER_READ = 64;

const BITS = new Map<string, number>(EVENT_TYPES.map((type) => [type, bitOf(type)]));

// A row holds only tests or none.
const TEST_BIT = 1 << 29;
// The same for moves of stock, which stay when their sale is pruned.
const KEPT_APART = TEST_BIT | bitOf(STOCK_MOVED);

/** An event as stored. The record of a `sale.*` is the time, the data as JSON and a test's flag. */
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
  data: FeedEvent['data'];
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
      : eventView({ id: 0, type: tag as EventType, saleId, record }).test;
    const bits = BITS.get(tag)! | (isTest ? TEST_BIT : 0);
    let row = rows.at(-1);
    if (
      !row ||
      row.records.length === EVENTS_PER_ROW ||
      row.length > BYTES_PER_ROW ||
      (row.types & KEPT_APART) !== (bits & KEPT_APART)
    ) {
      rows.push((row = { eventsAfter: 0, types: 0, records: [], length: 0 }));
    }
    row.eventsAfter = --eventsAfter;
    row.types |= bits;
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
  if (type.startsWith('sale.')) {
    const [atMs, data = '', testFlag] = record.split('\t');
    return view(Number(atMs), testFlag === '1', JSON.parse(data) as StockReading | SaleStart);
  }
  if (type === STOCK_MOVED) {
    const { atMs, test, saleCreatedAt: _, ...move } = decodeMove(record);
    return view(atMs, test, { saleId: saleId!, ...move });
  }
  if (type === ENTRY_LOST) {
    const [buyerId, sku, reason, atMs, testFlag] = record.split('\t');
    return view(Number(atMs), testFlag === '1', { saleId, buyerId, sku, reason } as LostEntry);
  }
  if (type.startsWith('payment.')) {
    const payment = PAYMENT.decode(record);
    const { refundedAt, refundChangedAt, disputeChangedAt, createdAt } = payment;
    const atMs = Math.max(refundedAt ?? refundChangedAt ?? createdAt, disputeChangedAt ?? 0);
    return view(atMs, payment.test, paymentView(saleId, payment));
  }
  const order = ORDER.decode(record);
  return view(order.updatedAt, order.test, orderView(saleId!, order));
}
