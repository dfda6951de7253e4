import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Database } from '../database/database.js';
import { below, whereGiven } from '../database/find-options.js';
import { idCursorOf, limitOf, type Page, pageOf } from '../http/paging.js';
import type { EventType } from '../ledger/records/changes.js';
import { isoTime } from '../runtime/iso-time.js';
import { Delivery } from './delivery.entity.js';
import type { DeliveriesQuery, DeliveryStatus } from './webhook.dto.js';

// For each endpoint. Pending deliveries are never dropped, and the feed keeps every event.
const KEPT = { delivered: 10_000, failed: 100_000 };
const ROWS_PER_DELETE = 2000;

export interface DeliveryView {
  id: string;
  eventId: string;
  type: EventType;
  status: DeliveryStatus;
  attempts: number;
  responseStatus: number | null;
  error: string | null;
  createdAt: string;
  lastAttemptAt: string | null;
  nextAttemptAt: string | null;
}

/** What became of each delivery. An endpoint has one for each event, so the two share an id. */
@Injectable()
export class DeliveryLog {
  constructor(
    @InjectRepository(Delivery) private readonly deliveries: Repository<Delivery>,
    private readonly database: Database,
  ) {}

  async list(webhookId: string, query: DeliveriesQuery): Promise<Page<DeliveryView>> {
    const rows = await this.deliveries.find({
      where: whereGiven({ webhookId, eventId: below(idCursorOf(query)), status: query.status }),
      order: { eventId: 'DESC' },
      take: limitOf(query) + 1,
    });
    return pageOf(rows, query, ({ eventId }) => [eventId], viewOf);
  }

  /** Makes a delivery due now, whatever became of it. Undefined if there is none. */
  retry(webhookId: string, deliveryId: string): Promise<DeliveryView | undefined> {
    const key = { webhookId, eventId: deliveryId };
    return this.database.transaction(async ({ manager }) => {
      await manager.update(Delivery, key, { status: 'pending', nextAttemptAt: Date.now() });
      const delivery = await manager.findOneBy(Delivery, key);
      return delivery ? viewOf(delivery) : undefined;
    });
  }

  async trim(webhookId: string): Promise<void> {
    for (const status of ['delivered', 'failed'] as const) {
      const [newestDropped] = await this.deliveries.find({
        select: { eventId: true },
        where: { webhookId, status },
        order: { eventId: 'DESC' },
        skip: KEPT[status],
        take: 1,
      });
      if (!newestDropped) continue;
      const statement = `DELETE FROM webhook_deliveries WHERE webhook_id = ? AND status = ? AND event_id <= ? LIMIT ${ROWS_PER_DELETE}`;
      const values = [BigInt(webhookId), status, BigInt(newestDropped.eventId)];
      while ((await this.database.transaction((sql) => sql.execute(statement, values))).affectedRows > 0);
    }
  }
}

function viewOf(row: Delivery): DeliveryView {
  const timeOf = (ms: number | null): string | null => (ms === null ? null : isoTime(ms));
  return {
    id: row.eventId,
    eventId: row.eventId,
    type: row.type,
    status: row.status,
    attempts: row.attempts,
    responseStatus: row.responseStatus,
    error: row.error,
    createdAt: isoTime(row.createdAt),
    lastAttemptAt: timeOf(row.lastAttemptAt),
    nextAttemptAt: timeOf(row.nextAttemptAt),
  };
}
