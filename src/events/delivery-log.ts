import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { type FindOptionsWhere, In, IsNull, LessThan, Not, Repository } from 'typeorm';
import type { Delivery as ApiDelivery } from '../client/resources.js';
import { Database } from '../database/database.js';
import { below, whereGiven } from '../database/find-options.js';
import { idCursorOf, limitOf, type Page, pageById } from '../http/paging.js';
import { isoTime } from '../runtime/iso-time.js';
import { type AttemptView, attemptView } from './delivery-errors.js';
import { Delivery } from './delivery.entity.js';
import { BEFORE_ALL_MS, dueNowSql } from './queue-events.js';
import type { DeliveriesQuery } from './webhook.dto.js';

const ROWS_PER_CHANGE = 2000;
const UNDELIVERED = ['pending', 'failed'] as const;

export const MAX_COUNTED = 10_000;

export type Backlog = AttemptView & { undelivered: number };

export type DeliveryView = ApiDelivery;

/** What became of each delivery. An endpoint has one for each event, so the two share an id. */
@Injectable()
export class DeliveryLog {
  constructor(
    @InjectRepository(Delivery) private readonly deliveries: Repository<Delivery>,
    private readonly database: Database,
  ) {}

  async list(webhookId: string, query: DeliveriesQuery): Promise<Page<DeliveryView>> {
    const status = query.status ?? (query.failing ? In(UNDELIVERED) : undefined);
    const error = query.failing ? Not(IsNull()) : undefined;
    const where = whereGiven({ webhookId, eventId: below(idCursorOf(query)), status, error });
    return pageById(await readViews(this.deliveries, where, limitOf(query) + 1), query);
  }

  async backlogOf(webhookId: string): Promise<Backlog> {
    const [row] = await this.database.query<{ count: string }>(
      `SELECT COUNT(*) AS count FROM (SELECT 1 FROM webhook_deliveries
         WHERE webhook_id = ? AND status IN (?) LIMIT ${MAX_COUNTED}) AS counted`,
      [BigInt(webhookId), UNDELIVERED],
    );
    const undelivered = Number(row!.count);
    for (const status of undelivered > 0 ? UNDELIVERED : []) {
      const failing = await this.deliveries.findOne({
        where: { webhookId, status, error: Not(IsNull()) },
        order: { eventId: 'DESC' },
      });
      if (failing) return { undelivered, ...attemptView(failing) };
    }
    return { undelivered, responseStatus: null, error: null, errorCode: null };
  }

  /** Makes a delivery due now, whatever became of it. Undefined if there is none. */
  retry(webhookId: string, deliveryId: string): Promise<DeliveryView | undefined> {
    const key = { webhookId, eventId: deliveryId };
    return this.database.transaction(async ({ manager }) => {
      await manager.update(Delivery, key, { status: 'pending', nextAttemptAt: dueNowSql });
      return (await readViews(manager.getRepository(Delivery), key, 1))[0];
    });
  }

  /** Makes all that is pending or failed due now, and counts it. */
  async retryUndelivered(webhookId: string): Promise<number> {
    let count = 0;
    // The failed ones go last, since they become pending.
    for (const status of UNDELIVERED) {
      let batch: Delivery[] = [];
      do {
        batch = await this.deliveries.find({
          select: { eventId: true },
          where: whereGiven({ webhookId, status, eventId: batch.at(-1) && LessThan(batch.at(-1)!.eventId) }),
          order: { eventId: 'DESC' },
          take: ROWS_PER_CHANGE,
        });
        const where = { webhookId, status, eventId: In(batch.map(({ eventId }) => eventId)) };
        const { affected = 0 } = await this.database.transaction(({ manager }) =>
          manager.update(Delivery, where, { status: 'pending', nextAttemptAt: dueNowSql }),
        );
        count += affected;
      } while (batch.length === ROWS_PER_CHANGE);
    }
    return count;
  }
}

/** Newest first. MySQL picks the order's id out of each body, which may be large. */
async function readViews(
  deliveries: Repository<Delivery>,
  where: FindOptionsWhere<Delivery>,
  limit: number,
): Promise<DeliveryView[]> {
  const { entities, raw } = await deliveries
    .createQueryBuilder('delivery')
    .addSelect("JSON_UNQUOTE(JSON_EXTRACT(body, IF(type LIKE 'order.%', '$.data.id', '$.data.orderId')))", 'orderId')
    .where(where)
    .orderBy('delivery.eventId', 'DESC')
    .limit(limit)
    .getRawAndEntities<{ orderId: string | null }>();
  return entities.map((row, at) => viewOf(row, raw[at]!.orderId));
}

function viewOf(row: Delivery, orderId: string | null): DeliveryView {
  const timeOf = (ms: number | null): string | null => (ms === null ? null : isoTime(ms));
  return {
    id: row.eventId,
    eventId: row.eventId,
    type: row.type,
    orderId,
    status: row.status,
    attempts: row.attempts,
    ...attemptView(row),
    createdAt: isoTime(row.createdAt),
    lastAttemptAt: timeOf(row.lastAttemptAt),
    nextAttemptAt: timeOf(
      row.nextAttemptAt === BEFORE_ALL_MS ? (row.lastAttemptAt ?? row.createdAt) : row.nextAttemptAt,
    ),
  };
}
