import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { In, LessThanOrEqual, Repository } from 'typeorm';
import { Database } from '../database/database.js';
import { eventView, lastEventId, readEvents } from '../ledger/flush/event-log.js';
import { Delivery } from './delivery.entity.js';
import type { Attempt } from './webhook-sender.js';
import { Webhook } from './webhook.entity.js';

// The pause after each failed attempt. After the last, some 66 hours from the first, the delivery has failed.
const BACK_OFF_SECONDS = [5, 10, 30, 60, 300, 1800, 7200, 18_000, 36_000, 86_400, 86_400];
const JITTER = 0.1;
// So many events fit in MariaDB's default packet of 16 MiB, also with the largest metadata, escaped twice.
const EVENTS_PER_INSERT = 100;
const MAX_ERROR_LENGTH = 200;

export type DueDelivery = Pick<Delivery, 'eventId' | 'attempts' | 'body'>;

/** What is still to be sent. It is all in MySQL: the feed beyond an endpoint's place in it, and the pending deliveries. */
@Injectable()
export class DeliveryQueue {
  constructor(
    @InjectRepository(Delivery) private readonly deliveries: Repository<Delivery>,
    private readonly database: Database,
  ) {}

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
      const endpoint = await sql.manager.findOne(Webhook, {
        where: { id: webhookId },
        lock: { mode: 'pessimistic_write' },
      });
      const newestId = await lastEventId(sql);
      if (!endpoint || endpoint.queuedEventId >= newestId) return;
      const filter = { types: endpoint.types ?? undefined };
      const events = await readEvents(sql, endpoint.queuedEventId, EVENTS_PER_INSERT, filter);
      const nowMs = Date.now();
      const deliveries = events.map((event) => ({
        webhookId,
        eventId: String(event.id),
        type: event.type,
        status: 'pending' as const,
        createdAt: nowMs,
        nextAttemptAt: nowMs,
        body: JSON.stringify(eventView(event)),
      }));
      // A plain `insert` would read every row back for its defaults.
      await sql.manager.createQueryBuilder().insert().into(Delivery).values(deliveries).updateEntity(false).execute();
      const lastId = events.at(-1)?.id ?? 0;
      const queuedEventId = events.length < EVENTS_PER_INSERT ? Math.max(lastId, newestId) : lastId;
      await sql.manager.update(Webhook, { id: webhookId }, { queuedEventId });
    });
  }

  /** Those that have waited longest come first. */
  due(webhookId: string, limit: number): Promise<DueDelivery[]> {
    return this.deliveries.find({
      select: { eventId: true, attempts: true, body: true },
      where: { webhookId, nextAttemptAt: LessThanOrEqual(Date.now()) },
      order: { nextAttemptAt: 'ASC', eventId: 'ASC' },
      take: limit,
    });
  }

  /** Attempts that went alike share one statement, which is nearly always all of them. */
  async record(webhookId: string, tried: (DueDelivery & Attempt)[]): Promise<void> {
    const alike = new Map<string, typeof tried>();
    for (const delivery of tried) {
      const key = `${delivery.attempts} ${delivery.responseStatus} ${delivery.error}`;
      alike.set(key, [...(alike.get(key) ?? []), delivery]);
    }
    const nowMs = Date.now();
    await this.database.transaction(async ({ manager }) => {
      for (const group of alike.values()) {
        const { attempts, responseStatus, error } = group[0]!;
        const pauseSeconds = error === null ? undefined : BACK_OFF_SECONDS[attempts];
        await manager.update(
          Delivery,
          { webhookId, eventId: In(group.map(({ eventId }) => eventId)), status: 'pending' },
          {
            status: error === null ? 'delivered' : pauseSeconds ? 'pending' : 'failed',
            attempts: () => 'attempts + 1',
            responseStatus,
            error: error?.slice(0, MAX_ERROR_LENGTH).toWellFormed() ?? null,
            lastAttemptAt: nowMs,
            nextAttemptAt: pauseSeconds ? nowMs + Math.round(pauseSeconds * 1000 * (1 + JITTER * Math.random())) : null,
          },
        );
      }
    });
  }
}
