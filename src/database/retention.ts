import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from './database.js';
import { quoted } from './escape.js';
import type { Sql } from './session.js';

export const KEEP_INBOX_DAYS = 30;
export const KEEP_REFUSALS_SECONDS = 900;

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const ROWS_PER_DELETE = 2000;
// Leaves MySQL to the sale, however much is to go.
const REST_MS = 50;

/** Gives SQL conditions on a table. The rows that meet one are no longer kept. */
type Rule = (sql: Sql, table: string, nowMs: number) => string[] | Promise<string[]>;

/** What is kept for how long. The rows of all other tables stay until their sale is pruned. */
const RETENTION: [table: string, rule: Rule][] = [
  // For each action apart, so that a night's payments cannot push out who changed a price.
  ['admin_activity', newest(100_000, { by: 'id', ofEach: 'action' })],
  // Pending deliveries are never dropped, and the feed keeps every event.
  ['webhook_deliveries', newest(10_000, { by: 'event_id', ofEach: 'webhook_id', among: "status = 'delivered'" })],
  ['webhook_deliveries', newest(100_000, { by: 'event_id', ofEach: 'webhook_id', among: "status = 'failed'" })],
  ['buyer_messages', afterCreation(KEEP_INBOX_DAYS * DAY_MS)],
  ['sale_messages', afterSale(KEEP_INBOX_DAYS * DAY_MS)],
  ['follows', afterSale(KEEP_INBOX_DAYS * DAY_MS)],
  ['sale_refusals', after('second', KEEP_REFUSALS_SECONDS * 1000, 1000)],
  // WeChat Pay takes refunds for a year, and reports each part on its own.
  ['provider_refunds', after('created_at', 400 * DAY_MS)],
  ['refund_reports', after('created_at', 400 * DAY_MS)],
  ['provider_disputes', after('created_at', 400 * DAY_MS)],
  ['payment_tombstones', after('created_at', 400 * DAY_MS)],
  // One that has been ended must outlast any late write of it.
  ['payment_holds', after('held_until', HOUR_MS)],
  ['cut_off_processes', () => ['seen_at < NOW(3) - INTERVAL 1 HOUR']],
  ['recent_erasures', () => ['erased_at < NOW(3) - INTERVAL 1 HOUR']],
  ['mirrors', () => ['seen_at < NOW(3) - INTERVAL 1 HOUR']],
];

export async function deleteOldRows(database: Database, nowMs: number, stopping: AbortSignal): Promise<void> {
  for (const [table, rule] of RETENTION) {
    for (const isOld of await rule(database, table, nowMs)) {
      const statement = `DELETE FROM ${table} WHERE ${isOld} LIMIT ${ROWS_PER_DELETE}`;
      const deleteSome = async (sql: Sql): Promise<number> => (await sql.execute(statement)).affectedRows;
      while (!stopping.aborted && (await database.transaction(deleteSome)) === ROWS_PER_DELETE) await sleep(REST_MS);
    }
  }
}

/** For so long after the time in an indexed column. */
function after(column: string, keepMs: number, unitMs = 1): Rule {
  return (_sql, _table, nowMs) => [`${column} < ${Math.floor((nowMs - keepMs) / unitMs)}`];
}

/** The same with no index on the time. Ids roughly rise with it, so the search ends soon after the first row that stays. */
function afterCreation(keepMs: number): Rule {
  return async (sql, table, nowMs) => {
    const fromMs = Math.floor(nowMs - keepMs);
    const [kept] = await sql.query<{ id: string }>(
      `SELECT id FROM ${table} WHERE created_at >= ${fromMs} ORDER BY id LIMIT 1`,
    );
    return [`created_at < ${fromMs}${kept ? ` AND id < ${kept.id} + ${ROWS_PER_DELETE}` : ''}`];
  };
}

/** For so long after the end of their sale. Those of a deleted sale go at once. */
function afterSale(keepMs: number): Rule {
  return async (sql, table, nowMs) => {
    const sales = await sql.query<{ sale_id: string; sale_created_at: string }>(
      `SELECT t.sale_id, t.sale_created_at FROM (SELECT DISTINCT sale_id, sale_created_at FROM ${table}) t
       LEFT JOIN sales s ON s.sale_id = t.sale_id AND s.created_at = t.sale_created_at
       WHERE s.sale_id IS NULL OR IFNULL(s.ended_at, s.ends_at) < ?`,
      [nowMs - keepMs],
    );
    return sales.map((sale) => `sale_id = ${quoted(sale.sale_id)} AND sale_created_at = ${sale.sale_created_at}`);
  };
}

/** So many rows for each value of a column. */
function newest(count: number, { by, ofEach, among = 'TRUE' }: { by: string; ofEach: string; among?: string }): Rule {
  return async (sql, table) => {
    const conditions: string[] = [];
    for (const { value } of await sql.query<{ value: string }>(`SELECT DISTINCT ${ofEach} AS value FROM ${table}`)) {
      const group = `${ofEach} = ${quoted(value)} AND ${among}`;
      const [last] = await sql.query<{ id: string }>(
        `SELECT ${by} AS id FROM ${table} WHERE ${group} ORDER BY ${by} DESC LIMIT 1 OFFSET ${count}`,
      );
      if (last) conditions.push(`${group} AND ${by} <= ${last.id}`);
    }
    return conditions;
  };
}
