import type { AuditReport } from '../../client/resources.js';
import type { Sql } from '../../database/session.js';
import { parkedChanges } from '../flush/parked-changes.js';
import { KEPT_SQL } from '../records/payment-sql.js';

export type Finding = AuditReport['findings'][number];

const SCAN_TIMEOUT_MS = 120_000;

/** The payments for the row of `orders`. A cart's are stored under its id. */
const ITS_PAYMENTS = `payments FORCE INDEX (once)
  WHERE order_id = CAST(IFNULL(orders.cart_id, orders.id) AS BINARY) AND payments.sale_id = orders.sale_id`;
const AMOUNT_DUE = 'IFNULL(orders.cart_amount, orders.unit_price * orders.quantity)';
const RETURNED = "IF(status = 'refunded', quantity, IFNULL(returned_part, 0))";
const RESTOCKED = 'IF(back_on_sale, quantity, IFNULL(restocked_part, 0))';

interface Check {
  code: string;
  /** Selects what is wrong. Each `?` is the sale's id. */
  query: string;
  detail: (row: Record<string, string>) => string;
}

const CHECKS: Check[] = [
  {
    code: 'counter_mismatch',
    query: `SELECT sku, SUM(total) AS total, SUM(reserved) AS reserved, SUM(sold) AS sold, SUM(unpaid) AS unpaid, SUM(paid) AS paid
      FROM (
        SELECT sku, total, reserved, sold, 0 AS unpaid, 0 AS paid FROM stock WHERE sale_id = ?
        UNION ALL
        SELECT IFNULL(stock_of, held.sku), 0, 0, 0, unpaid, paid FROM (
          SELECT sku, SUM(IF(status = 'pending_payment', quantity, 0)) AS unpaid,
            SUM(IF(status = 'paid', quantity - IFNULL(returned_part, 0), 0)) AS paid
          FROM orders WHERE sale_id = ? GROUP BY sku
        ) AS held LEFT JOIN stock ON stock.sale_id = ? AND stock.sku = held.sku
      ) AS counts
      GROUP BY sku HAVING SUM(reserved) <> SUM(unpaid) OR SUM(sold) <> SUM(paid) OR SUM(unpaid) + SUM(paid) > SUM(total)`,
    detail: ({ sku, total, reserved, sold, unpaid, paid }) =>
      `In MySQL, ${sku} counts ${reserved} reserved and ${sold} sold of ${total}, and its orders hold ${unpaid} and ${paid}.`,
  },
  {
    code: 'cart_split',
    query: `SELECT cart_id FROM orders WHERE sale_id = ? AND cart_id IS NOT NULL GROUP BY cart_id
      HAVING SUM(id = cart_id) <> 1 OR COUNT(*) <> 1 + IFNULL(MAX(JSON_LENGTH(cart_mate_ids)), 0)
        OR SUM(unit_price * quantity) <> MAX(cart_amount) OR COUNT(DISTINCT expires_at) > 1
        OR COUNT(DISTINCT IFNULL(checkout_reference, '')) > 1
        OR (COUNT(paid_at) < COUNT(*) AND COUNT(DISTINCT status) > 1)`,
    detail: ({ cart_id }) => `The cart ${cart_id} lacks an order, or its orders have not shared one fate.`,
  },
  {
    code: 'total_mismatch',
    query: `SELECT sku, total, stocked - IFNULL(units, 0) AS expected FROM stock LEFT JOIN (
        SELECT IFNULL(stock_of, sku) AS owner, SUM(${RETURNED} - ${RESTOCKED}) AS units FROM orders JOIN stock USING (sale_id, sku)
        WHERE sale_id = ? AND (status = 'refunded' OR returned_part > 0)
        GROUP BY owner
      ) AS refunded ON owner = sku
      WHERE sale_id = ? AND total <> stocked - IFNULL(units, 0)`,
    detail: ({ sku, total, expected }) =>
      `In MySQL, ${sku} has a total of ${total}, and its stock, adjustments and refunds make ${expected}.`,
  },
  {
    code: 'paid_without_payment',
    query: `SELECT id FROM orders WHERE sale_id = ? AND status = 'paid' AND ${AMOUNT_DUE} > 0 AND 1 <> (
        SELECT COUNT(*) FROM ${ITS_PAYMENTS} AND status = 'applied' AND amount - adjustment = ${AMOUNT_DUE}
      )`,
    detail: ({ id }) => `The order ${id} is paid, but not by exactly one applied payment of its amount.`,
  },
  {
    code: 'payment_without_order',
    query: `SELECT id, order_id FROM payments WHERE sale_id = ? AND status = 'applied'
        AND NOT EXISTS (SELECT 1 FROM orders WHERE orders.id = CAST(payments.order_id AS SIGNED))
      UNION ALL
      SELECT payments.id, orders.id FROM orders STRAIGHT_JOIN ${ITS_PAYMENTS}
        AND orders.sale_id = ? AND payments.status = 'applied' AND orders.status <> 'paid'
        AND NOT (orders.status = 'refunded' AND refund_changed_at IS NOT NULL)
        AND NOT (orders.status = 'cancelled' AND unit_price = 0)`,
    detail: ({ id, order_id }) => `The payment ${id} is applied, but its order ${order_id} is not paid.`,
  },
  {
    code: 'refund_mismatch',
    query: `SELECT id FROM orders WHERE sale_id = ? AND (status = 'refunded' OR returned_part > 0) AND NOT EXISTS (
        SELECT 1 FROM ${ITS_PAYMENTS} AND reason IS NULL AND (status = 'refunded' OR refund_changed_at IS NOT NULL)
      )`,
    detail: ({ id }) => `The order ${id} has returned units, but no payment that bought it has had a refund.`,
  },
  {
    code: 'refund_mismatch',
    query: `SELECT id FROM orders WHERE sale_id = ?
      AND (returned_part < 0 OR returned_part >= quantity OR restocked_part < 0 OR ${RESTOCKED} > ${RETURNED})`,
    detail: ({ id }) => `The returned and restocked units of order ${id} do not fit its quantity and status.`,
  },
  {
    code: 'payment_mismatch',
    query: `SELECT id, reported_order_id FROM payments WHERE sale_id = ? AND CAST(reported_order_id AS BINARY) <> order_id
      AND NOT EXISTS (
        SELECT 1 FROM orders WHERE orders.id = payments.reported_order_id
          AND LOCATE(payments.order_id, CAST(payments_moved_to AS BINARY)) > 0
      )`,
    detail: ({ id, reported_order_id }) =>
      `The payment ${id} was applied to another order, but its first order ${reported_order_id} does not lead to it.`,
  },
  {
    code: 'refund_mismatch',
    query: `SELECT id, status, amount, refunded_part FROM payments
      WHERE sale_id = ? AND (refunded_part < 0 OR refunded_part >= amount OR (refunded_part > 0 AND status = 'refunded'))`,
    detail: ({ id, status, amount, refunded_part }) =>
      `The payment ${id} is ${status}, which does not fit a refund of ${refunded_part} out of ${amount}.`,
  },
  {
    code: 'statement_mismatch',
    query: `SELECT id, kept, stated FROM (
        SELECT id, ${KEPT_SQL} AS kept,
          payments.amount + IFNULL((SELECT SUM(moved.amount) FROM payment_movements AS moved WHERE payment_id = payments.id), 0) AS stated
        FROM payments WHERE sale_id = ? AND version > 1
      ) AS sums WHERE kept <> stated`,
    detail: ({ id, kept, stated }) =>
      `The shop has kept ${kept} of the payment ${id}, and its rows in the statement make ${stated}.`,
  },
];

/** Whether MySQL's own rows add up: stock, orders, payments and refunds. `sql` must see one instant. */
export async function checkMysqlConsistency(sql: Sql, saleId: string): Promise<Finding[]> {
  const findings = (await parkedChanges(sql, saleId)).map(({ kind, key, error }) => ({
    code: 'parked_change',
    detail: `MySQL rejected the ${kind} ${key}, which is kept and retried: ${error}`,
  }));
  for (const { code, query, detail } of CHECKS) {
    const saleIds = Array.from(query.matchAll(/\?/g), () => saleId);
    const rows = await sql.query<Record<string, string>>(`${query} LIMIT 100`, saleIds, SCAN_TIMEOUT_MS);
    findings.push(...rows.map((row) => ({ code, detail: detail(row) })));
  }
  return findings;
}
