import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { lastEventId } from '../ledger/flush/event-log.js';
import { bitOf, ENTRY_LOST, parseChanges } from '../ledger/records/changes.js';
import { PAYMENT } from '../ledger/records/payment-record.js';
import { ORDER } from '../ledger/records/records.js';
import { ORDER_MESSAGE_TYPES } from './message.entity.js';

const SCAN_EVENTS = 200_000;
const BATCH_ROWS = 500;
const BATCH_BYTES = 256 * 1024;
// How far the stored place may trail while no event makes a message. A restart reads that much again.
const SAVE_EVERY_EVENTS = 100_000;
// Behind a flood of events the feed works a quarter of the time, and leaves MySQL to the flushes.
const REST_PER_WORK = 3;
const MAX_REST_MS = 500;

const ALWAYS_READ =
  bitOf('order.paid') |
  bitOf('order.expired') |
  bitOf('order.cancelled') |
  bitOf('payment.refund_due') |
  bitOf(ENTRY_LOST);

// Only a sale with entries can have an order from its line, so the purchases of all others are never even read.
const MAY_HOLD_MESSAGES = `(b.types & ${ALWAYS_READ} OR (b.types & ${bitOf('order.created')}
  AND (SELECT 1 FROM line_entries e WHERE e.sale_id = b.sale_id LIMIT 1)))`;

type NewMessage = [buyerId: string, saleId: string, type: string, createdAt: number, body: string];

/**
 * Copies the events that concern a buyer into their inbox. Messages and the place in the event log are one commit, which
 * is made only from the place that was read, so each is copied once whichever workers race or die.
 */
@Injectable()
export class OrderMessages {
  private scannedId = 0;

  constructor(private readonly database: Database) {}

  /** Resolves once every event up to now is in the inboxes. */
  async catchUp(): Promise<void> {
    const lastId = await lastEventId(this.database);
    do await this.feed();
    while (this.scannedId < lastId);
  }

  /** Copies one batch, and says whether more are waiting. */
  async feed(): Promise<boolean> {
    const startedMs = performance.now();
    const [places] = await this.database.query<{ stored_id: string; last_id: string }>(
      'SELECT i.last_event_id AS stored_id, e.last_id FROM inbox_counter i, event_counter e',
    );
    const [storedId, lastId] = [Number(places?.stored_id), Number(places?.last_id)];
    // The log is shorter than what was scanned only after MySQL was restored from a backup.
    if (this.scannedId > lastId) this.scannedId = 0;
    const afterId = (this.scannedId = Math.max(storedId, this.scannedId));
    if (afterId >= lastId) return false;

    const { messages, untilId } = await this.read(afterId, Math.min(lastId, afterId + SCAN_EVENTS));
    const isWorthSaving = messages.length > 0 || untilId - storedId >= SAVE_EVERY_EVENTS;
    if (!isWorthSaving || (await this.save(messages, storedId, untilId))) this.scannedId = untilId;
    if (untilId === lastId) return false;
    await sleep(Math.min((performance.now() - startedMs) * REST_PER_WORK, MAX_REST_MS));
    return true;
  }

  private async read(afterId: number, maxId: number): Promise<{ messages: NewMessage[]; untilId: number }> {
    const batches = `FROM event_batches b WHERE b.last_id > ? AND b.last_id <= ? AND ${MAY_HOLD_MESSAGES} ORDER BY b.last_id`;
    const sizes = await this.database.query<{ last_id: string; bytes: string }>(
      `SELECT b.last_id, LENGTH(b.changes) AS bytes ${batches} LIMIT ${BATCH_ROWS}`,
      [afterId, maxId],
    );
    if (sizes.length === 0) return { messages: [], untilId: maxId };
    let bytes = 0;
    const last = sizes.find((size, at) => (bytes += Number(size.bytes)) >= BATCH_BYTES || at === BATCH_ROWS - 1);
    const untilId = last ? Number(last.last_id) : maxId;
    const rows = await this.database.query<{ sale_id: string | null; changes: string }>(
      `SELECT b.sale_id, b.changes ${batches}`,
      [afterId, untilId],
    );
    const messages = rows.flatMap(({ sale_id, changes }) => (sale_id === null ? [] : messagesOf(sale_id, changes)));
    return { messages: await this.withPayers(await this.withoutOwnCancels(messages)), untilId };
  }

  /** A payment names only its order, so that stands in for the buyer until here. */
  private async withPayers(messages: NewMessage[]): Promise<NewMessage[]> {
    const orderIds = messages.flatMap(([orderId, , type]) => (type === 'payment.refund_due' ? BigInt(orderId) : []));
    if (orderIds.length === 0) return messages;
    const rows = await this.database.query<{ id: string; buyer_id: string }>(
      'SELECT id, buyer_id FROM orders WHERE id IN (?)',
      [orderIds],
    );
    const buyers = new Map(rows.map(({ id, buyer_id }) => [id, buyer_id]));
    return messages.flatMap(([addressee, ...rest]): NewMessage[] => {
      const buyerId = rest[1] === 'payment.refund_due' ? buyers.get(addressee) : addressee;
      return buyerId === undefined ? [] : [[buyerId, ...rest]];
    });
  }

  /** Buyers are not told what they did themselves. That makes an order lapse, but of a cart only the first order. */
  private async withoutOwnCancels(messages: NewMessage[]): Promise<NewMessage[]> {
    const firstIds = messages.map(([, , type, , body]) => {
      const order = type === 'order.cancelled' ? ORDER.decode(body) : undefined;
      return order?.cancelReason === null ? (order.cartId ?? order.id) : undefined;
    });
    const asked = firstIds.filter((id) => id !== undefined).map(BigInt);
    if (asked.length === 0) return messages;
    const rows = await this.database.query<{ id: string }>(
      'SELECT id FROM orders WHERE id IN (?) AND lapsed AND expired_at IS NULL',
      [asked],
    );
    const own = new Set<string | undefined>(rows.map(({ id }) => id));
    return messages.filter((_, at) => !own.has(firstIds[at]));
  }

  /** False if another worker came first. */
  private save(messages: NewMessage[], storedId: number, untilId: number): Promise<boolean> {
    return this.database.transaction(async (sql) => {
      const { affectedRows, insertId } = await sql.execute(
        'UPDATE inbox_counter SET last_id = LAST_INSERT_ID(last_id + ?), last_event_id = ? WHERE last_event_id = ?',
        [messages.length, untilId, storedId],
      );
      if (affectedRows === 0) return false;
      if (messages.length === 0) return true;
      const firstId = Number(insertId) - messages.length + 1;
      await sql.execute('INSERT INTO buyer_messages (id, buyer_id, sale_id, type, created_at, body) VALUES ?', [
        messages.map((message, at) => [firstId + at, ...message]),
      ]);
      return true;
    });
  }
}

function messagesOf(saleId: string, changes: string): NewMessage[] {
  return parseChanges(changes).flatMap(({ tag, record }): NewMessage[] => {
    if (tag === ENTRY_LOST) {
      const [buyerId = '', sku, reason, atMs] = record.split('\t');
      return [[buyerId, saleId, tag, Number(atMs), JSON.stringify({ sku, reason })]];
    }
    if (tag === 'payment.refund_due') {
      // A refund that has failed is no news of a payment that could not be used.
      const { orderId, createdAt, version } = PAYMENT.decode(record);
      return version === 1 ? [[orderId, saleId, tag, createdAt, record]] : [];
    }
    if (!(ORDER_MESSAGE_TYPES as readonly string[]).includes(tag)) return [];
    const { buyerId, fromLine, updatedAt } = ORDER.decode(record);
    return tag === 'order.created' && !fromLine ? [] : [[buyerId, saleId, tag, updatedAt, record]];
  });
}
