import type { Sql } from '../../database/session.js';
import { type Finding, SCAN_TIMEOUT_MS } from './finding.js';

/** Whether payments and refunds bear out the orders and the stock. `sql` must see one instant. */
export async function checkMoney(sql: Sql, saleId: string): Promise<Finding[]> {
  const totals = await sql.query<Record<'sku' | 'total' | 'expected', string>>(
    `SELECT sku, total, stocked - IFNULL(units, 0) AS expected FROM stock LEFT JOIN (
       SELECT sku, SUM(quantity) AS units FROM payments JOIN orders ON orders.id = CAST(payments.order_id AS SIGNED)
       WHERE payments.sale_id = ? AND payments.status = 'refunded' AND reason IS NULL AND payments.restocked IS NULL GROUP BY sku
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
