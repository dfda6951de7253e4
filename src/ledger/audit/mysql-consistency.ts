import type { Sql } from '../../database/session.js';
import { parkedChanges } from '../flush/parked-changes.js';
import { type Finding, SCAN_TIMEOUT_MS } from './finding.js';
import { checkMoney } from './money.js';

/** Whether MySQL's own rows add up. `sql` must see one instant. */
export async function checkMysqlConsistency(sql: Sql, saleId: string): Promise<Finding[]> {
  const parked = await parkedChanges(sql, saleId);
  const counters = await sql.query<Record<'sku' | 'total' | 'reserved' | 'sold' | 'unpaid' | 'paid', string>>(
    `SELECT sku, SUM(total) AS total, SUM(reserved) AS reserved, SUM(sold) AS sold, SUM(unpaid) AS unpaid, SUM(paid) AS paid
     FROM (
       SELECT sku, total, reserved, sold, 0 AS unpaid, 0 AS paid FROM stock WHERE sale_id = ?
       UNION ALL
       SELECT IFNULL(stock_of, held.sku), 0, 0, 0, unpaid, paid FROM (
         SELECT sku, SUM(IF(status = 'pending_payment', quantity, 0)) AS unpaid, SUM(IF(status = 'paid', quantity, 0)) AS paid
         FROM orders WHERE sale_id = ? GROUP BY sku
       ) AS held LEFT JOIN stock ON stock.sale_id = ? AND stock.sku = held.sku
     ) AS counts
     GROUP BY sku HAVING SUM(reserved) <> SUM(unpaid) OR SUM(sold) <> SUM(paid) OR SUM(unpaid) + SUM(paid) > SUM(total)`,
    [saleId, saleId, saleId],
    SCAN_TIMEOUT_MS,
  );
  const carts = await sql.query<{ cart_id: string }>(
    `SELECT cart_id FROM orders WHERE sale_id = ? AND cart_id IS NOT NULL GROUP BY cart_id
     HAVING SUM(id = cart_id) <> 1 OR COUNT(*) <> 1 + IFNULL(MAX(JSON_LENGTH(cart_mate_ids)), 0)
       OR SUM(unit_price * quantity) <> MAX(cart_amount) OR COUNT(DISTINCT expires_at) > 1
       OR (COUNT(paid_at) < COUNT(*) AND COUNT(DISTINCT status) > 1) LIMIT 100`,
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
    ...carts.map(({ cart_id }) => ({
      code: 'cart_split',
      detail: `The cart ${cart_id} lacks an order, or its orders have not shared one fate.`,
    })),
    ...(await checkMoney(sql, saleId)),
  ];
}
