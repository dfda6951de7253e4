import type { Sql } from '../../database/session.js';
import { parkedChanges } from '../flush/parked-changes.js';
import { type Finding, SCAN_TIMEOUT_MS } from './finding.js';
import { checkMoney } from './money.js';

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
  return [
    ...parked.map(({ kind, key, error }) => ({
      code: 'parked_change',
      detail: `MySQL rejected the ${kind} ${key}, which is kept and retried: ${error}`,
    })),
    ...counters.map(({ sku, total, reserved, sold, unpaid, paid }) => ({
      code: 'counter_mismatch',
      detail: `In MySQL, ${sku} counts ${reserved} reserved and ${sold} sold of ${total}, and its orders hold ${unpaid} and ${paid}.`,
    })),
    ...(await checkMoney(sql, saleId)),
  ];
}
