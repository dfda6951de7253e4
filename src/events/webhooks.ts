import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { idCursorOf, limitOf, type Page, pageOf, type PageQuery } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { Ids } from '../ids/ids.js';
import type { EventType } from '../ledger/records/changes.js';
import { lastEventId } from '../ledger/flush/event-log.js';
import { isoTime } from '../runtime/iso-time.js';

export const MAX_WEBHOOKS = 100;
const DELETE_TIMEOUT_MS = 120_000;

export interface WebhookView {
  id: string;
  url: string;
  types: EventType[] | null;
  active: boolean;
  createdAt: string;
}

export interface Endpoint extends WebhookView {
  secret: string;
  queuedEventId: number;
}

interface WebhookRow {
  id: string;
  url: string;
  types: string | null;
  secret: string;
  active: number;
  queued_event_id: string;
  created_at: string;
}

export async function readEndpoint(sql: Sql, id: string, lock: '' | 'FOR UPDATE' = ''): Promise<Endpoint | undefined> {
  const [row] = await sql.query<WebhookRow>(`SELECT * FROM webhooks WHERE id = ? ${lock}`, [BigInt(id)]);
  return row && { ...viewOf(row), secret: row.secret, queuedEventId: Number(row.queued_event_id) };
}

/** The shop's endpoints. */
@Injectable()
export class Webhooks {
  constructor(
    private readonly database: Database,
    private readonly ids: Ids,
  ) {}

  /** It gets the events from now on. */
  create(url: string, types: EventType[] | null): Promise<WebhookView & { secret: string }> {
    const id = this.ids.next();
    const secret = `whsec_${randomBytes(32).toString('base64')}`;
    const nowMs = Date.now();
    return this.database.withLock('webhooks', 3, async (sql) => {
      if ((await sql.query('SELECT id FROM webhooks')).length >= MAX_WEBHOOKS) {
        throw new Problem('invalid_state', `There can be at most ${MAX_WEBHOOKS} webhooks.`);
      }
      await sql.execute(
        'INSERT INTO webhooks (id, url, types, secret, active, queued_event_id, created_at) VALUES (?)',
        [[BigInt(id), url, types && JSON.stringify(types), secret, true, await lastEventId(sql), nowMs]],
      );
      return { id, url, types, active: true, createdAt: isoTime(nowMs), secret };
    });
  }

  async list(query: PageQuery): Promise<Page<WebhookView>> {
    const where = new Conditions().and('id < ?', idCursorOf(query));
    const rows = await this.database.query<WebhookRow>(
      `SELECT * FROM webhooks WHERE ${where.sql} ORDER BY id DESC LIMIT ${limitOf(query) + 1}`,
      where.values,
    );
    return pageOf(rows, query, ({ id }) => [id], viewOf);
  }

  find(id: string): Promise<Endpoint | undefined> {
    return readEndpoint(this.database, id);
  }

  async setActive(id: string, active: boolean): Promise<void> {
    await this.database.execute('UPDATE webhooks SET active = ? WHERE id = ?', [active, BigInt(id)]);
  }

  /** False if there is none. */
  delete(id: string): Promise<boolean> {
    return this.database.transaction(async (sql) => {
      const { affectedRows } = await sql.execute('DELETE FROM webhooks WHERE id = ?', [BigInt(id)]);
      await sql.execute('DELETE FROM webhook_deliveries WHERE webhook_id = ?', [BigInt(id)], DELETE_TIMEOUT_MS);
      return affectedRows > 0;
    });
  }
}

function viewOf(row: WebhookRow): WebhookView {
  return {
    id: row.id,
    url: row.url,
    types: row.types === null ? null : (JSON.parse(row.types) as EventType[]),
    active: row.active === 1,
    createdAt: isoTime(Number(row.created_at)),
  };
}
