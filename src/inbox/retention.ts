import type { Sql } from '../database/session.js';

export const RETENTION_DAYS = 30;

const DAY_MS = 86_400_000;
const ROWS_PER_DELETE = 2000;

/**
 * Deletes some of what the inbox no longer keeps, and says whether there may be more. A buyer's own messages count from
 * their own time. A sale's messages and followers count from its end, and go at once with a deleted sale.
 */
export async function pruneInbox(sql: Sql, nowMs: number): Promise<boolean> {
  const keepFromMs = nowMs - RETENTION_DAYS * DAY_MS;
  const deleted = [
    await pruneBuyerMessages(sql, keepFromMs),
    await pruneOneSale(sql, 'follows', keepFromMs),
    await pruneOneSale(sql, 'sale_messages', keepFromMs),
  ];
  return deleted.some((count) => count > 0);
}

/** Ids rise with time, so only the first rows need looking at. */
async function pruneBuyerMessages(sql: Sql, keepFromMs: number): Promise<number> {
  const [oldest] = await sql.query<{ id: string | null }>(
    `SELECT MAX(id) AS id FROM (SELECT id, created_at FROM buyer_messages ORDER BY id LIMIT ${ROWS_PER_DELETE}) oldest
     WHERE created_at < ?`,
    [keepFromMs],
  );
  if (!oldest?.id) return 0;
  const values = [BigInt(oldest.id), keepFromMs];
  return (await sql.execute('DELETE FROM buyer_messages WHERE id <= ? AND created_at < ?', values)).affectedRows;
}

async function pruneOneSale(sql: Sql, table: 'follows' | 'sale_messages', keepFromMs: number): Promise<number> {
  const [sale] = await sql.query<{ sale_id: string; sale_created_at: string }>(
    `SELECT t.sale_id, t.sale_created_at FROM (SELECT DISTINCT sale_id, sale_created_at FROM ${table}) t
     LEFT JOIN sales s ON s.sale_id = t.sale_id AND s.created_at = t.sale_created_at
     WHERE s.sale_id IS NULL OR IFNULL(s.ended_at, s.ends_at) < ? LIMIT 1`,
    [keepFromMs],
  );
  if (!sale) return 0;
  const { affectedRows } = await sql.execute(
    `DELETE FROM ${table} WHERE sale_id = ? AND sale_created_at = ? LIMIT ${ROWS_PER_DELETE}`,
    [sale.sale_id, Number(sale.sale_created_at)],
  );
  return affectedRows;
}
