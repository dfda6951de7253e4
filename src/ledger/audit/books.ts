import type { Sql } from '../../database/session.js';
import { parkedChanges } from '../flush/parked-changes.js';

const SCAN_TIMEOUT_MS = 120_000;

export interface Finding {
  code: string;
  detail: string;
}

/** Whether MySQL's own rows add up. `sql` must see one instant. */
export async function checkBooks(sql: Sql, saleId: string): Promise<Finding[]> {
  const parked = await parkedChanges(sql, saleId);
  const counters = await sql.query<Record<'sku' | 'total' | 'reserved' | 'sold' | 'unpaid' | 'paid', string>>(
    `SELECT sku, SUM(total) AS total, SUM(reserved) AS reserved, SUM(sold) AS sold, SUM(unpaid) AS unpaid, SUM(paid) AS paid
     FROM (
       SELECT sku, total, reserved, sold, 0 AS unpaid, 0 AS paid FROM stock WHERE sale_id = ?
       UNION ALL
       SELECT sku, 0, 0, 0, SUM(IF(status = 'pending_payment', quantity, 0)), SUM(IF(status = 'paid', quantity, 0))
       FROM orders WHERE sale_id = ? GROUP BY sku
     ) AS books
     GROUP BY sku HAVING SUM(reserved) <> SUM(unpaid) OR SUM(sold) <> SUM(paid) OR SUM(unpaid) + SUM(paid) > SUM(total)`,
    [saleId, saleId],
    SCAN_TIMEOUT_MS,
  );
  const totals = await sql.query<Record<'sku' | 'total' | 'expected', string>>(
    `SELECT sku, total, stocked - IFNULL(units, 0) AS expected FROM stock LEFT JOIN (
       SELECT sku, SUM(quantity) AS units FROM payments JOIN orders ON orders.id = CAST(payments.order_id AS SIGNED)
       WHERE payments.sale_id = ? AND payments.status = 'refunded' AND reason IS NULL AND restocked IS NULL GROUP BY sku
     ) AS refunded USING (sku)
     WHERE sale_id = ? AND total <> stocked - IFNULL(units, 0)`,
    [saleId, saleId],
    SCAN_TIMEOUT_MS,
  );
  const unpaid = await sql.query<{ id: string }>(
    `SELECT id FROM orders WHERE sale_id = ? AND status = 'paid' AND unit_price > 0 AND 1 <> (
       SELECT COUNT(*) FROM payments FORCE INDEX (once) WHERE order_id = CAST(orders.id AS BINARY) AND status = 'applied'
         AND amount - adjustment = orders.unit_price * orders.quantity
     ) LIMIT 100`,
    [saleId],
    SCAN_TIMEOUT_MS,
  );
  const stray = await sql.query<{ id: string; order_id: string }>(
    `SELECT id, order_id FROM payments WHERE sale_id = ? AND status = 'applied' AND NOT EXISTS (
       SELECT 1 FROM orders WHERE orders.id = CAST(payments.order_id AS SIGNED) AND orders.status = 'paid'
     ) LIMIT 100`,
    [saleId],
    SCAN_TIMEOUT_MS,
  );
  return [
    ...parked.map(({ kind, key, error }) => ({
      code: 'parked_change',
      detail: `MySQL rejected the ${kind} ${key}, which is kept and retried: ${error}`,
    })),
    ...counters.map(({ sku, total, reserved, sold, unpaid, paid }) => ({
      code: 'counter_mismatch',
      detail: `In MySQL, ${sku} counts ${reserved} reserved and ${sold} sold of ${total}, and its orders hold ${unpaid} and ${paid}.`,
    })),
    ...totals.map(({ sku, total, expected }) => ({
      code: 'total_mismatch',
      detail: `In MySQL, ${sku} has a total of ${total}, and its stock, adjustments and refunds make ${expected}.`,
    })),
    ...unpaid.map(({ id }) => ({
      code: 'paid_without_payment',
      detail: `The order ${id} is paid, but not by exactly one applied payment of its amount.`,
    })),
    ...stray.map(({ id, order_id }) => ({
      code: 'payment_without_order',
      detail: `The payment ${id} is applied, but its order ${order_id} is not paid.`,
    })),
  ];
}
