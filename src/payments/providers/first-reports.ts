import type { Sql } from '../../database/session.js';
import { inKeyOrder, isNotified, keyOfReference, type Money, type Reference } from '../settlement.js';

interface Row extends Reference {
  orderId: string;
  amount: string;
  adjustment: string;
  currency: string;
  isOneTotal: number;
}

/**
 * What to record for each report. The shop's stays as it is. A provider's is undefined if the money is known, or was,
 * since it pays for nothing more, whichever order is named.
 *
 * Recording is safe to repeat only for one order, and notifications that arrive together may name several. So each of
 * them records what the first one said, which also finishes the work of a first one that was cut short.
 */
export async function firstReportsOf(sql: Sql, reports: Money[]): Promise<(Money | undefined)[]> {
  const notified = reports.filter(isNotified);
  if (notified.length === 0) return reports;
  const references = notified.map(({ reference }) => reference);
  const rows = await sql.query<Reference>(
    `SELECT provider, reference FROM payments WHERE reference IN (?)
     UNION ALL SELECT provider, reference FROM payment_tombstones WHERE reference IN (?)`,
    [references, references],
  );
  const known = new Set(rows.map(keyOfReference));
  const fresh = notified.filter((report) => !known.has(keyOfReference(report)));
  const firsts = new Map((await keepFirsts(sql, fresh)).map((row) => [keyOfReference(row), row]));
  return reports.map((report) => {
    if (!isNotified(report)) return report;
    const first = firsts.get(keyOfReference(report));
    if (!first) return undefined;
    const [amount, adjustment] = [Number(first.amount), Number(first.adjustment)];
    return { ...report, ...first, amount, adjustment, isOneTotal: first.isOneTotal === 1 };
  });
}

async function keepFirsts(sql: Sql, reports: Money[]): Promise<Row[]> {
  if (reports.length === 0) return [];
  const rows = reports.map((one) => [
    one.provider,
    one.reference,
    one.orderId,
    one.amount,
    one.adjustment,
    one.currency,
    !!one.isOneTotal,
  ]);
  // Updating a part of the key changes nothing. IGNORE would also let a value be cut short.
  await sql.execute(
    `INSERT INTO provider_payments (provider, reference, order_id, amount, adjustment, currency, is_one_total) VALUES ?
     ON DUPLICATE KEY UPDATE provider = provider`,
    [inKeyOrder(rows, 2)],
  );
  return sql.query<Row>(
    `SELECT provider, reference, order_id AS orderId, amount, adjustment, currency, is_one_total AS isOneTotal
     FROM provider_payments WHERE (provider, reference) IN (?)`,
    [reports.map(({ provider, reference }) => [provider, reference])],
  );
}
