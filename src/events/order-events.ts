import type { FeedQuery } from '../client/resources.js';
import type { Sql } from '../database/session.js';
import { eventView, type StoredEvent } from '../ledger/flush/event-log.js';
import { type EventType, parseChanges } from '../ledger/records/changes.js';
import { ORDER } from '../ledger/records/records.js';
import { selectRecords } from '../ledger/records/stored-records.js';

const ROWS_PER_READ = 16;

/**
 * As `readEvents`, for one order and its payments. MySQL searches the text of the sale's events, since an index of them
 * would cost every purchase a row.
 */
export async function readOrderEvents(
  sql: Sql,
  afterId: number,
  limit: number,
  { orderId, saleId, type, test }: FeedQuery & { orderId: string },
): Promise<StoredEvent[]> {
  const [order] = await selectRecords(sql, ORDER, 'id = ?', [BigInt(orderId)]);
  if (!order || (saleId ?? order.saleId) !== order.saleId) return [];
  // Each order of a cart holds the cart's id, and so does its payment.
  const paidAs = order.record.cartId ?? orderId;
  const isWanted = (event: StoredEvent): boolean => {
    if (event.id <= afterId || (type ?? event.type) !== event.type || !event.record.includes(paidAs)) return false;
    const { data, test: isTest } = eventView(event);
    if ((test ?? isTest) !== isTest) return false;
    return 'orderId' in data ? data.orderId === paidAs : 'id' in data && data.id === orderId;
  };

  const events: StoredEvent[] = [];
  for (let after = afterId; ;) {
    const rows = await sql.query<{ last_id: string; changes: string }>(
      `SELECT last_id, changes FROM event_batches FORCE INDEX (by_sale)
       WHERE sale_id = ? AND last_id > ? AND LOCATE(?, changes) ORDER BY last_id LIMIT ${ROWS_PER_READ}`,
      [order.saleId, after, paidAs],
    );
    for (const row of rows) {
      const changes = parseChanges(row.changes);
      after = Number(row.last_id);
      for (const [at, { tag, record }] of changes.entries()) {
        const event = { id: after - changes.length + at + 1, type: tag as EventType, saleId: order.saleId, record };
        if (isWanted(event) && events.push(event) === limit) return events;
      }
    }
    if (rows.length < ROWS_PER_READ) return events;
  }
}
