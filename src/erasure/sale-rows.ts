import type { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { lockLedger } from '../ledger/ledger-rows.js';
import { DISPUTE_STATUS_SQL, HAS_STATUS_SQL } from '../ledger/records/payment-sql.js';
import { SALE_TABLES, type SaleTable } from '../ledger/sale-tables.js';
import { leaveTombstones } from '../payments/tombstones.js';
import { inPages, inSteps, ROWS_PER_STEP } from './steps.js';
import { deleteEvents } from './stored-events.js';

type Deleter = (database: Database, saleId: string) => Promise<void>;

// For the tables through which other rows are found. The rest need an index that starts with the sale's id.
const DELETERS: Partial<Record<SaleTable, Deleter>> = {
  admin_activity: deleteActivity,
  event_batches: deleteEvents,
  // They go with the entries and orders of their buyers.
  buyer_messages: () => Promise.resolve(),
  line_entries: deleteEntries,
  orders: deleteOrders,
  payments: deletePayments,
};

interface PaymentRow {
  id: string;
  provider: string;
  reference: string;
  isKept: unknown;
}

/** Deletes all rows of a sale but its ledger's. Safe to stop at any point. */
export async function deleteSaleRows(database: Database, saleId: string): Promise<void> {
  for (const table of Object.keys(SALE_TABLES) as SaleTable[]) {
    await (DELETERS[table]?.(database, saleId) ?? deleteFrom(database, table, saleId));
  }
}

async function deleteActivity(database: Database, saleId: string): Promise<void> {
  await deleteFrom(database, 'admin_activity', saleId);
  // This entry is filed under the sale that was copied.
  await database.execute("DELETE FROM admin_activity WHERE action = 'rehearseSale' AND resource_id = ?", [saleId]);
}

function deleteFrom(database: Database, table: SaleTable, saleId: string): Promise<void> {
  const statement = `DELETE FROM ${table} WHERE sale_id = ? LIMIT ${ROWS_PER_STEP}`;
  return inSteps(async () => (await database.execute(statement, [saleId])).affectedRows === ROWS_PER_STEP);
}

function deleteEntries(database: Database, saleId: string): Promise<void> {
  return inPages<string>(ROWS_PER_STEP, async (last = '') => {
    const entries = await database.query<{ buyer_id: string }>(
      `SELECT buyer_id FROM line_entries WHERE sale_id = ? AND buyer_id > ? ORDER BY buyer_id LIMIT ${ROWS_PER_STEP}`,
      [saleId, last],
    );
    const buyerIds = entries.map(({ buyer_id }) => buyer_id);
    if (buyerIds.length === 0) return buyerIds;
    await deleteMessages(database, saleId, buyerIds);
    await database.execute('DELETE FROM line_entries WHERE sale_id = ? AND buyer_id IN (?)', [saleId, buyerIds]);
    return buyerIds;
  });
}

function deleteOrders(database: Database, saleId: string): Promise<void> {
  return inPages<bigint>(ROWS_PER_STEP, (last = 0n) =>
    database.transaction(async (sql) => {
      await lockLedger(sql, saleId);
      const orders = await sql.query<{ id: string; buyer_id: string }>(
        `SELECT id, buyer_id FROM orders FORCE INDEX (by_sale) WHERE sale_id = ? AND id > ? ORDER BY id LIMIT ${ROWS_PER_STEP}`,
        [saleId, last],
      );
      const ids = orders.map(({ id }) => BigInt(id));
      if (ids.length === 0) return ids;
      await deleteMessages(sql, saleId, [...new Set(orders.map(({ buyer_id }) => buyer_id))]);
      await sql.execute('DELETE FROM payment_holds WHERE order_id IN (?)', [ids]);
      await sql.execute('DELETE FROM orders WHERE id IN (?)', [ids]);
      return ids;
    }),
  );
}

/** The inbox has no index by sale, which each message would pay for. */
async function deleteMessages(sql: Sql, saleId: string, buyerIds: string[]): Promise<void> {
  await sql.execute('DELETE m FROM buyer_messages m FORCE INDEX (by_buyer) WHERE m.buyer_id IN (?) AND m.sale_id = ?', [
    buyerIds,
    saleId,
  ]);
}

/**
 * Kept as money of no sale: real money that a test sale took, what has become due for a refund since the deletion
 * began, and what is still disputed.
 */
function deletePayments(database: Database, saleId: string): Promise<void> {
  const idsOf = (payments: PaymentRow[]): bigint[] => payments.map(({ id }) => BigInt(id));
  return inPages<PaymentRow>(ROWS_PER_STEP, (last) =>
    database.transaction(async (sql) => {
      await lockLedger(sql, saleId);
      const payments = await sql.query<PaymentRow>(
        `SELECT id, provider, reference,
           (${HAS_STATUS_SQL.refund_due} OR reason <=> 'test_sale' OR ${DISPUTE_STATUS_SQL} <=> 'open') AND test IS NOT TRUE AS isKept
         FROM payments FORCE INDEX (by_sale) WHERE sale_id = ? AND id > ? ORDER BY id LIMIT ${ROWS_PER_STEP}`,
        [saleId, BigInt(last?.id ?? 0)],
      );
      const kept = payments.filter(({ isKept }) => Number(isKept) === 1);
      const settled = payments.filter(({ isKept }) => Number(isKept) === 0);
      if (kept.length > 0) await sql.execute('UPDATE payments SET sale_id = NULL WHERE id IN (?)', [idsOf(kept)]);
      if (settled.length > 0) {
        await sql.execute('DELETE FROM payments WHERE id IN (?)', [idsOf(settled)]);
        await sql.execute('DELETE FROM payment_movements WHERE payment_id IN (?)', [idsOf(settled)]);
        await leaveTombstones(sql, settled, Date.now());
      }
      return payments;
    }),
  );
}
