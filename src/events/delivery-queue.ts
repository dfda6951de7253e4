import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { eventView, lastEventId, readEvents } from '../ledger/flush/event-log.js';
import type { Attempt } from './webhook-sender.js';
import { readEndpoint } from './webhooks.js';

// The pause after each failed attempt. After the last, some 66 hours from the first, the delivery has failed.
const BACK_OFF_SECONDS = [5, 10, 30, 60, 300, 1800, 7200, 18_000, 36_000, 86_400, 86_400];
const JITTER = 0.1;
// So many events fit in MariaDB's default packet of 16 MiB, also with the largest metadata, escaped twice.
const EVENTS_PER_INSERT = 100;
const MAX_ERROR_LENGTH = 200;

export interface DueDelivery {
  eventId: string;
  attempts: number;
  body: string;
}

/** What is still to be sent. It is all in MySQL: the feed beyond an endpoint's place in it, and the pending deliveries. */
@Injectable()
export class DeliveryQueue {
  constructor(private readonly database: Database) {}

  /** Every active endpoint, and whether it has something to be sent now. */
  async survey(): Promise<{ id: string; hasWork: boolean }[]> {
    const rows = await this.database.query<{ id: string; has_work: unknown }>(
      `SELECT id, queued_event_id < (SELECT last_id FROM event_counter)
         OR EXISTS (SELECT 1 FROM webhook_deliveries WHERE webhook_id = webhooks.id AND next_attempt_at <= ?) AS has_work
       FROM webhooks WHERE active`,
      [Date.now()],
    );
    return rows.map(({ id, has_work }) => ({ id, hasWork: Number(has_work) === 1 }));
  }

  /** Turns the endpoint's next events into deliveries. */
  fill(webhookId: string): Promise<void> {
    return this.database.transaction(async (sql) => {
      const endpoint = await readEndpoint(sql, webhookId, 'FOR UPDATE');
      const newestId = await lastEventId(sql);
      if (!endpoint || endpoint.queuedEventId >= newestId) return;
      const filter = { types: endpoint.types ?? undefined };
      const events = await readEvents(sql, endpoint.queuedEventId, EVENTS_PER_INSERT, filter);
      const nowMs = Date.now();
      const id = BigInt(webhookId);
      if (events.length > 0) {
        await sql.execute(
          'INSERT INTO webhook_deliveries (webhook_id, event_id, type, status, created_at, next_attempt_at, body) VALUES ?',
          [
            events.map((event) => [
              id,
              event.id,
              event.type,
              'pending',
              nowMs,
              nowMs,
              JSON.stringify(eventView(event)),
            ]),
          ],
        );
      }
      const lastId = events.at(-1)?.id ?? 0;
      const queuedId = events.length < EVENTS_PER_INSERT ? Math.max(lastId, newestId) : lastId;
      await sql.execute('UPDATE webhooks SET queued_event_id = ? WHERE id = ?', [queuedId, id]);
    });
  }

  /** Those that have waited longest come first. */
  due(webhookId: string, limit: number): Promise<DueDelivery[]> {
    return this.database.query<DueDelivery>(
      `SELECT event_id AS eventId, attempts, body FROM webhook_deliveries
       WHERE webhook_id = ? AND next_attempt_at <= ? ORDER BY next_attempt_at, event_id LIMIT ${limit}`,
      [BigInt(webhookId), Date.now()],
    );
  }

  /** Attempts that went alike share one statement, which is nearly always all of them. */
  async record(webhookId: string, tried: (DueDelivery & Attempt)[]): Promise<void> {
    const alike = new Map<string, typeof tried>();
    for (const delivery of tried) {
      const key = `${delivery.attempts} ${delivery.responseStatus} ${delivery.error}`;
      alike.set(key, [...(alike.get(key) ?? []), delivery]);
    }
    const nowMs = Date.now();
    await this.database.transaction(async (sql) => {
      for (const group of alike.values()) {
        const { attempts, responseStatus, error } = group[0]!;
        const pauseSeconds = error === null ? undefined : BACK_OFF_SECONDS[attempts];
        await sql.execute(
          `UPDATE webhook_deliveries
           SET status = ?, attempts = attempts + 1, response_status = ?, error = ?, last_attempt_at = ?, next_attempt_at = ?
           WHERE webhook_id = ? AND event_id IN (?) AND status = 'pending'`,
          [
            error === null ? 'delivered' : pauseSeconds ? 'pending' : 'failed',
            responseStatus,
            error?.slice(0, MAX_ERROR_LENGTH).toWellFormed() ?? null,
            nowMs,
            pauseSeconds ? nowMs + Math.round(pauseSeconds * 1000 * (1 + JITTER * Math.random())) : null,
            BigInt(webhookId),
            group.map(({ eventId }) => BigInt(eventId)),
          ],
        );
      }
    });
  }
}
