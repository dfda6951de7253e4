import { unescape } from 'node:querystring';
import type { Database } from '../database/database.js';
import { inPages, SCAN_TIMEOUT_MS } from './steps.js';

const ENTRIES_PER_STEP = 2000;

interface Entry {
  id: string;
  path: string;
  details: string;
}

/** Takes a buyer out of the activity log, once their orders have the new name. Who did what, and when, stays. */
export async function eraseFromActivity(database: Database, buyerId: string, name: string): Promise<void> {
  const orders = await database.query<{ id: string; sale_id: string; status: string }>(
    'SELECT id, sale_id, status FROM orders WHERE buyer_id = ?',
    [name],
  );
  const orderIds = new Set(orders.map(({ id }) => id));
  for (const action of ['banBuyer', 'liftBan']) {
    await eachEntry(database, action, async ({ id, path }) => {
      if (subjectOf(path) !== buyerId) return;
      const values = [`/v1/admin/bans/${name}`, BigInt(id)];
      await database.execute("UPDATE admin_activity SET path = ?, details = '{}' WHERE id = ?", values);
    });
  }
  await eachEntry(database, 'removeEntry', async ({ id, path }) => {
    const parts = path.split('/');
    if (unescape(parts[6] ?? '') !== buyerId) return;
    await database.execute('UPDATE admin_activity SET path = ? WHERE id = ?', [
      parts.with(6, name).join('/'),
      BigInt(id),
    ]);
  });
  for (const action of orders.length > 0 ? ['updateOrder', 'cancelAnyOrder', 'startCheckout'] : []) {
    await eachEntry(database, action, async ({ id, path }) => {
      if (orderIds.has(subjectOf(path))) await removeFreeText(database, id);
    });
  }
  const saleIds = new Set(orders.filter(({ status }) => status === 'cancelled').map(({ sale_id }) => sale_id));
  if (saleIds.size === 0) return;
  await eachEntry(database, 'cancelUnpaid', async ({ id, path, details }) => {
    const { reason } = JSON.parse(details) as { reason?: string };
    if (reason === undefined || !saleIds.has(subjectOf(path))) return;
    if (!(await isStillGiven(database, subjectOf(path), reason))) await removeFreeText(database, id);
  });
}

async function removeFreeText(database: Database, id: string): Promise<void> {
  const statement =
    "UPDATE admin_activity SET details = JSON_REMOVE(details, '$.metadata', '$.reason', '$.reference', '$.replaces') WHERE id = ?";
  await database.execute(statement, [BigInt(id)]);
}

/** A reason for many orders stays while another buyer's has it. The log may have cut it short. */
async function isStillGiven(database: Database, saleId: string, reason: string): Promise<boolean> {
  const stored = JSON.stringify(reason).replace(/\ufffd?…"$/, '');
  const orders = await database.query(
    'SELECT 1 FROM orders WHERE sale_id = ? AND LOCATE(CAST(? AS BINARY), CAST(cancel_reason AS BINARY)) = 1 LIMIT 1',
    [saleId, stored],
    SCAN_TIMEOUT_MS,
  );
  return orders.length > 0;
}

function eachEntry(database: Database, action: string, visit: (entry: Entry) => Promise<void>): Promise<void> {
  return inPages<Entry>(ENTRIES_PER_STEP, async (last) => {
    const entries = await database.query<Entry>(
      `SELECT id, path, details FROM admin_activity WHERE action = ? AND id > ? ORDER BY id LIMIT ${ENTRIES_PER_STEP}`,
      [action, BigInt(last?.id ?? 0)],
    );
    for (const entry of entries) await visit(entry);
    return entries;
  });
}

/** The id in `/v1/admin/<kind>/<id>`. A path is kept as it was sent, and one id can be escaped in many ways. */
function subjectOf(path: string): string {
  return unescape(path.split('/')[4] ?? '');
}
