import { Injectable } from '@nestjs/common';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import { idCursorOf, limitOf, type Page, pageOf } from '../http/paging.js';
import type { EventType } from '../ledger/records/changes.js';
import { isoTime } from '../runtime/iso-time.js';
import type { DeliveriesQuery, DeliveryStatus } from './webhook.dto.js';

// For each endpoint. Pending deliveries are never dropped, and the feed keeps every event.
const KEPT = { delivered: 10_000, failed: 100_000 };
const ROWS_PER_DELETE = 2000;
const COLUMNS =
  'event_id, type, status, attempts, response_status, error, created_at, last_attempt_at, next_attempt_at';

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

interface DeliveryRow extends Pick<DeliveryView, 'type' | 'status' | 'attempts' | 'error'> {
  event_id: string;
  response_status: number | null;
  created_at: string;
  last_attempt_at: string | null;
  next_attempt_at: string | null;
}

/** What became of each delivery. An endpoint has one for each event, so the two share an id. */
@Injectable()
export class DeliveryLog {
  constructor(private readonly database: Database) {}

  async list(webhookId: string, query: DeliveriesQuery): Promise<Page<DeliveryView>> {
    const where = new Conditions()
      .and('webhook_id = ?', BigInt(webhookId))
      .and('event_id < ?', idCursorOf(query))
      .and('status = ?', query.status);
    const rows = await this.database.query<DeliveryRow>(
      `SELECT ${COLUMNS} FROM webhook_deliveries WHERE ${where.sql} ORDER BY event_id DESC LIMIT ${limitOf(query) + 1}`,
      where.values,
    );
    return pageOf(rows, query, (row) => [row.event_id], viewOf);
  }

  /** Makes a delivery due now, whatever became of it. Undefined if there is none. */
  retry(webhookId: string, deliveryId: string): Promise<DeliveryView | undefined> {
    const one = 'webhook_id = ? AND event_id = ?';
    const key = [BigInt(webhookId), BigInt(deliveryId)];
    return this.database.transaction(async (sql) => {
      await sql.execute(`UPDATE webhook_deliveries SET status = 'pending', next_attempt_at = ? WHERE ${one}`, [
        Date.now(),
        ...key,
      ]);
      const [row] = await sql.query<DeliveryRow>(`SELECT ${COLUMNS} FROM webhook_deliveries WHERE ${one}`, key);
      return row && viewOf(row);
    });
  }

  async trim(webhookId: string): Promise<void> {
    for (const [status, count] of Object.entries(KEPT)) {
      const rows = 'FROM webhook_deliveries WHERE webhook_id = ? AND status = ?';
      const values = [BigInt(webhookId), status];
      const [newestDropped] = await this.database.query<{ event_id: string }>(
        `SELECT event_id ${rows} ORDER BY event_id DESC LIMIT 1 OFFSET ${count}`,
        values,
      );
      if (!newestDropped) continue;
      const statement = `DELETE ${rows} AND event_id <= ? LIMIT ${ROWS_PER_DELETE}`;
      values.push(BigInt(newestDropped.event_id));
      while ((await this.database.transaction((sql) => sql.execute(statement, values))).affectedRows > 0);
    }
  }
}

function viewOf(row: DeliveryRow): DeliveryView {
  const timeOf = (ms: string | null): string | null => (ms === null ? null : isoTime(Number(ms)));
  return {
    id: row.event_id,
    eventId: row.event_id,
    type: row.type,
    status: row.status,
    attempts: row.attempts,
    responseStatus: row.response_status,
    error: row.error,
    createdAt: isoTime(Number(row.created_at)),
    lastAttemptAt: timeOf(row.last_attempt_at),
    nextAttemptAt: timeOf(row.next_attempt_at),
  };
}
