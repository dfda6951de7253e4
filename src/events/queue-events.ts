import type { Sql } from '../database/session.js';
import { eventView, lastEventId, readEvents, type StoredEvent } from '../ledger/flush/event-log.js';
import { DEFAULT_TYPES, EVENT_TYPES, type EventType } from '../ledger/records/changes.js';
import { Webhook } from './webhook.entity.js';

// So many events fit in MariaDB's default packet of 16 MiB, also with the largest metadata, escaped twice.
const EVENTS_PER_INSERT = 100;

export const MONEY_TYPES: EventType[] = EVENT_TYPES.filter(
  (type) => type === 'order.paid' || type === 'order.refunded' || type.startsWith('payment.'),
);

/** Deliveries go by the time at which they fell due, so one about money is stored as due since this. */
export const BEFORE_ALL_MS = 0;

/** The SQL for a stored delivery's `next_attempt_at` if it is to be sent now. */
export function dueNowSql(): string {
  return `IF(type IN ('${MONEY_TYPES.join("', '")}'), ${BEFORE_ALL_MS}, ${Date.now()})`;
}

/**
 * Turns up to so many of an endpoint's next events into deliveries, in the caller's transaction. Its place in the feed
 * moves on with the events about money, and the others trail behind, so a crowd of orders holds up no payment.
 */
export async function queueEvents(sql: Sql, webhookId: string, room: { money: number; others: number }): Promise<void> {
  const endpoint = await sql.manager.findOne(Webhook, {
    where: { id: webhookId },
    lock: { mode: 'pessimistic_write' },
  });
  if (!endpoint) return;
  const wanted = endpoint.types ?? DEFAULT_TYPES;

  /** Gives the id up to which all of these types are queued. */
  const queue = async (types: EventType[], afterId: number, untilId: number, limit: number): Promise<number> => {
    if (types.length === 0 || afterId >= untilId) return Math.max(afterId, untilId);
    if (limit === 0) return afterId;
    const events = await readEvents(sql, afterId, limit, { types, untilId, test: endpoint.test });
    await insertDeliveries(sql, webhookId, events);
    return events.length < limit ? untilId : events.at(-1)!.id;
  };

  const money = wanted.filter((type) => MONEY_TYPES.includes(type));
  const others = wanted.filter((type) => !MONEY_TYPES.includes(type));
  const queuedEventId = await queue(money, endpoint.queuedEventId, await lastEventId(sql), room.money);
  const othersId = await queue(others, endpoint.trailingEventId ?? endpoint.queuedEventId, queuedEventId, room.others);
  const trailingEventId = othersId < queuedEventId ? othersId : null;
  await sql.manager.update(Webhook, { id: webhookId }, { queuedEventId, trailingEventId });
}

async function insertDeliveries(sql: Sql, webhookId: string, events: StoredEvent[]): Promise<void> {
  const nowMs = Date.now();
  const rows = events.map((event) => {
    const dueMs = MONEY_TYPES.includes(event.type) ? BEFORE_ALL_MS : nowMs;
    return [BigInt(webhookId), event.id, event.type, 'pending', nowMs, dueMs, JSON.stringify(eventView(event))];
  });
  for (let at = 0; at < rows.length; at += EVENTS_PER_INSERT) {
    await sql.execute(
      'INSERT INTO webhook_deliveries (webhook_id, event_id, type, status, created_at, next_attempt_at, body) VALUES ?',
      [rows.slice(at, at + EVENTS_PER_INSERT)],
    );
  }
}
