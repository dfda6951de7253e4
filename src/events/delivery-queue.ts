import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { type FindOptionsSelect, In, LessThanOrEqual, Not, Repository } from 'typeorm';
import { Database } from '../database/database.js';
import { lastEventId } from '../ledger/flush/event-log.js';
import { Delivery } from './delivery.entity.js';
import { MONEY_TYPES, queueEvents } from './queue-events.js';
import type { Attempt } from './webhook-sender.js';
import type { Webhook } from './webhook.entity.js';

// The pause after each failed attempt. After the last, some 66 hours from the first, the delivery has failed.
const BACK_OFF_SECONDS = [5, 10, 30, 60, 300, 1800, 7200, 18_000, 36_000, 86_400, 86_400];
const JITTER = 0.1;
const MAX_ERROR_LENGTH = 200;

export type DueDelivery = Pick<Delivery, 'eventId' | 'attempts' | 'body'>;
export type TriedDelivery = DueDelivery & Attempt;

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
      `SELECT id, queued_event_id < (SELECT last_id FROM event_counter) OR trailing_event_id IS NOT NULL
         OR EXISTS (SELECT 1 FROM webhook_deliveries WHERE webhook_id = webhooks.id AND next_attempt_at <= ?) AS has_work
       FROM webhooks WHERE active`,
      [Date.now()],
    );
    return rows.map(({ id, has_work }) => ({ id, hasWork: Number(has_work) === 1 }));
  }

  /** The next deliveries other than `busyIds`: first attempts about money, and then those that have waited longest. */
  async next(endpoint: Webhook, limit: number, busyIds: string[]): Promise<DueDelivery[]> {
    const due = (select: FindOptionsSelect<Delivery>): Promise<Delivery[]> =>
      this.deliveries.find({
        select: { eventId: true, attempts: true, ...select },
        where: { webhookId: endpoint.id, nextAttemptAt: LessThanOrEqual(Date.now()), eventId: Not(In(busyIds)) },
        order: { nextAttemptAt: 'ASC', eventId: 'ASC' },
        take: limit,
      });
    if (endpoint.trailingEventId !== null || endpoint.queuedEventId < (await lastEventId(this.database))) {
      // Retries take no room, or they would shut new events out.
      const fresh = (await due({ type: true })).filter(({ attempts }) => attempts === 0);
      const money = fresh.filter(({ type }) => MONEY_TYPES.includes(type));
      const room = { money: limit - money.length, others: limit - fresh.length };
      await this.database.transaction((sql) => queueEvents(sql, endpoint.id, room));
    }
    return due({ body: true });
  }

  /** Attempts that went alike share one statement, which is nearly always all of them. */
  async record(webhookId: string, tried: TriedDelivery[]): Promise<void> {
    const alike = new Map<string, TriedDelivery[]>();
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
