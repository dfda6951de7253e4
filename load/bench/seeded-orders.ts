import { DEFAULT_EPOCH_MS } from '../../src/ids/snowflake.js';
import { CURRENCY, PRICE } from '../support/admin.js';
import type { Bench, Contender } from './bench.js';

export const DAY_MS = 86_400_000;
const ROWS_PER_INSERT = 10_000;

export interface SeededSale {
  saleId: string;
  startMs: number;
  /** Of the order at this place, from 0. */
  idAt: (place: number) => bigint;
}

/**
 * A sale whose orders are spread evenly over yesterday, which is the most work for a trend, written straight to MySQL.
 * Each buyer has one order. What is rare, the SKU `RARE` and refunds, is among the oldest, where a scan finds it last.
 */
export async function seedSale(bench: Bench, { admin, database }: Contender, orders: number): Promise<SeededSale> {
  const { stores } = bench;
  const startMs = (Math.floor(Date.now() / DAY_MS) - 1) * DAY_MS;
  const saleId = await admin.openSale({ stock: orders, startsAt: new Date(startMs) });
  const digit = `(${Array.from({ length: 10 }, (_, value) => `SELECT ${value} AS d`).join(' UNION ALL ')})`;
  const places = `SELECT ? + a.d + 10 * b.d + 100 * c.d + 1000 * e.d AS n FROM ${digit} a, ${digit} b, ${digit} c, ${digit} e`;

  for (let first = 0; first < orders; first += ROWS_PER_INSERT) {
    await stores.query(
      `INSERT INTO ${database}.orders
         (id, sale_id, version, status, buyer_id, sku, quantity, unit_price, currency, created_at, expires_at, updated_at)
       SELECT (at - ${DEFAULT_EPOCH_MS}) << 22, ?, 2,
         CASE WHEN n < 2000 AND n % 10 = 0 THEN 'refunded' WHEN n % 7 < 5 THEN 'paid' WHEN n % 7 = 5 THEN 'expired' ELSE 'cancelled' END,
         CONCAT('buyer-', n), IF(n < 2000 AND n % 9 = 0, 'RARE', CONCAT('SKU-', n % 10)), 1, ${PRICE}, '${CURRENCY}', at, at + 900000, at
       FROM (SELECT n, ${startMs} + n * ${DAY_MS} DIV ${orders} AS at FROM (${places}) places) timed ORDER BY n`,
      [saleId, first],
    );
  }
  await stores.query(
    `INSERT INTO ${database}.sale_seconds (sale_id, second, created, paid, expired, revenue)
     SELECT ?, created_at DIV 1000 AS s, COUNT(*), SUM(status = 'paid'), SUM(status = 'expired'), SUM(status = 'paid') * ${PRICE}
     FROM ${database}.orders GROUP BY s`,
    [saleId],
  );
  await stores.query(`ANALYZE TABLE ${database}.orders, ${database}.sale_seconds`);
  const idAt = (place: number): bigint =>
    BigInt(startMs + Math.floor((place * DAY_MS) / orders) - DEFAULT_EPOCH_MS) << 22n;
  return { saleId, startMs, idAt };
}
