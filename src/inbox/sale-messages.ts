import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { executeAll, type Sql } from '../database/session.js';
import { Problem } from '../http/problems/problem.js';
import { appendEventsSql } from '../ledger/flush/event-log.js';
import { RedisClock } from '../redis/redis-clock.js';
import { isoTime } from '../runtime/iso-time.js';
import { statusSql } from '../sales/sale-status.js';
import { NO_SALE } from '../sales/sales.js';
import { type MessageType, SaleMessage } from './message.entity.js';
import { type MessageView, messageView } from './messages.js';

const STARTS_PER_RUN = 100;

interface SaleRow {
  sale_id: string;
  created_at: string;
}

/** What a sale tells its followers. Each message is one row, however many they are. */
@Injectable()
export class SaleMessages {
  constructor(
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  announce(saleId: string, text: string, retryKey?: string): Promise<{ message: MessageView; isReplay: boolean }> {
    const body = JSON.stringify({ text });
    return this.withNextId(async (sql, id) => {
      const [sale] = await sql.query<SaleRow>('SELECT sale_id, created_at FROM sales WHERE sale_id = ?', [saleId]);
      if (!sale) throw NO_SALE;
      const earlier =
        retryKey === undefined ? null : await sql.manager.findOneBy(SaleMessage, { ...keyOf(sale), retryKey });
      if (earlier && earlier.body !== body) {
        throw new Problem('idempotency_conflict', 'This key was used for another announcement.').coded(
          'announcement_request_reused',
        );
      }
      const row = earlier ?? (await this.insert(sql, id, sale, 'sale.announcement', body, retryKey));
      return { message: messageView(row), isReplay: earlier !== null };
    });
  }

  /** A sale that is paused or hidden at its start is announced when buyers can first buy, to its followers and in the feed. */
  async announceStarts(): Promise<void> {
    const sales = await this.database.query<SaleRow & { title: string; starts_at: string; test: unknown }>(
      `SELECT s.sale_id, s.created_at, title, starts_at, s.test FROM ledgers JOIN sales s USING (sale_id)
       WHERE in_redis = TRUE AND ${statusSql(this.clock.nowMs())} = 'live' AND visibility <> 'hidden' AND NOT EXISTS (
         SELECT 1 FROM sale_messages m
         WHERE m.sale_id = s.sale_id AND m.sale_created_at = s.created_at AND m.type = 'sale.started')
       LIMIT ${STARTS_PER_RUN}`,
    );
    if (sales.length === 0) return;
    await this.withNextId(async (sql, firstId) => {
      let id = firstId;
      const eventsSql: string[] = [];
      for (const sale of sales) {
        if (await sql.manager.existsBy(SaleMessage, { ...keyOf(sale), type: 'sale.started' })) continue;
        const data = { title: JSON.parse(sale.title) as string, startsAt: isoTime(Number(sale.starts_at)) };
        const { createdAt } = await this.insert(sql, id++, sale, 'sale.started', JSON.stringify(data));
        const record = [createdAt, JSON.stringify({ saleId: sale.sale_id, ...data }), Number(sale.test)].join('\t');
        eventsSql.push(...appendEventsSql(sale.sale_id, [{ tag: 'sale.started', record }]));
      }
      await executeAll(sql, eventsSql);
    });
  }

  /** The counter's row stays locked until the commit, so ids become visible in order. */
  private withNextId<T>(work: (sql: Sql, id: number) => Promise<T>): Promise<T> {
    return this.database.transaction(async (sql) => {
      const [counter] = await sql.query<{ last_id: string }>('SELECT last_id FROM inbox_counter FOR UPDATE');
      return work(sql, Number(counter?.last_id) + 1);
    });
  }

  private async insert(
    sql: Sql,
    id: number,
    sale: SaleRow,
    type: MessageType,
    body: string,
    retryKey?: string,
  ): Promise<SaleMessage> {
    const message = { id, ...keyOf(sale), type, createdAt: this.clock.nowMs(), body, retryKey: retryKey ?? null };
    await sql.manager.insert(SaleMessage, message);
    await sql.execute('UPDATE inbox_counter SET last_id = ?', [id]);
    return message;
  }
}

function keyOf(sale: SaleRow): Pick<SaleMessage, 'saleId' | 'saleCreatedAt'> {
  return { saleId: sale.sale_id, saleCreatedAt: Number(sale.created_at) };
}
