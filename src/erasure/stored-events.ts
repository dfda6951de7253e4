import type { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { eventView } from '../ledger/flush/event-log.js';
import { bitOf, type Change, type EventType, parseChanges } from '../ledger/records/changes.js';
import { inPages } from './steps.js';

// A batch holds up to 250 events.
const DELETED_PER_STEP = 20;
const SEARCHED_PER_STEP = 200;

/** Of a row of `event_batches`. A real sale's moves of stock outlive it, since nobody knows when the store has read them. */
export const GOES_WITH_SALE = `types <> ${bitOf('stock.moved')}`;

const BATCHES_AFTER = `FROM event_batches FORCE INDEX (by_sale)
  WHERE sale_id = ? AND last_id > ? AND ${GOES_WITH_SALE} ORDER BY last_id`;

/** Deletes a sale's events and their deliveries. The ids of all others stay as they are. */
export function deleteEvents(database: Database, saleId: string): Promise<void> {
  return inPages<{ id: string; earlier: unknown }>(DELETED_PER_STEP, async (last) => {
    const batches = await database.query<{ id: string; earlier: unknown }>(
      `SELECT last_id AS id, LENGTH(changes) - LENGTH(REPLACE(changes, '\\n', '')) AS earlier
       ${BATCHES_AFTER} LIMIT ${DELETED_PER_STEP}`,
      [saleId, Number(last?.id ?? 0)],
    );
    if (batches.length === 0) return batches;
    const ranges = batches.map(({ id, earlier }) => `event_id BETWEEN ${Number(id) - Number(earlier)} AND ${id}`);
    await database.transaction(async (sql) => {
      for (const webhookId of await lockWebhooks(sql)) {
        await sql.execute(`DELETE FROM webhook_deliveries WHERE webhook_id = ? AND (${ranges.join(' OR ')})`, [
          webhookId,
        ]);
      }
      await sql.execute('DELETE FROM event_batches WHERE last_id IN (?)', [batches.map(({ id }) => Number(id))]);
    });
    return batches;
  });
}

/** Gives `rewrite` each event of the sale's batches that hold `text`, and stores the record that it returns, also in the deliveries. */
export function rewriteEvents(
  database: Database,
  saleId: string,
  text: string,
  rewrite: (event: Change) => string,
): Promise<void> {
  return inPages<{ id: string; place: unknown }>(SEARCHED_PER_STEP, async (last) => {
    const batches = await database.query<{ id: string; place: unknown }>(
      `SELECT last_id AS id, LOCATE(CAST(? AS BINARY), changes) AS place ${BATCHES_AFTER} LIMIT ${SEARCHED_PER_STEP}`,
      [text, saleId, Number(last?.id ?? 0)],
    );
    for (const { id } of batches.filter(({ place }) => Number(place) > 0)) {
      await database.transaction((sql) => rewriteBatch(sql, saleId, Number(id), rewrite));
    }
    return batches;
  });
}

async function rewriteBatch(
  sql: Sql,
  saleId: string,
  lastId: number,
  rewrite: (event: Change) => string,
): Promise<void> {
  const webhookIds = await lockWebhooks(sql);
  const [batch] = await sql.query<{ changes: string }>(
    'SELECT changes FROM event_batches WHERE last_id = ? FOR UPDATE',
    [lastId],
  );
  if (!batch) return;
  const events = parseChanges(batch.changes);
  const lines: string[] = [];
  for (const [at, event] of events.entries()) {
    const record = rewrite(event);
    lines.push(`${event.tag}\t${record}`);
    if (record === event.record || webhookIds.length === 0) continue;
    const id = lastId - events.length + at + 1;
    await sql.execute('UPDATE webhook_deliveries SET body = ? WHERE webhook_id IN (?) AND event_id = ?', [
      JSON.stringify(eventView({ id, type: event.tag as EventType, saleId, record })),
      webhookIds,
      id,
    ]);
  }
  await sql.execute('UPDATE event_batches SET changes = ? WHERE last_id = ?', [lines.join('\n'), lastId]);
}

/** Events are copied into an endpoint's deliveries under this lock, so no copy of an old one can arrive later. */
async function lockWebhooks(sql: Sql): Promise<bigint[]> {
  return (await sql.query<{ id: string }>('SELECT id FROM webhooks ORDER BY id FOR UPDATE')).map(({ id }) =>
    BigInt(id),
  );
}
