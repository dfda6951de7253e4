import type { Sql } from '../database/session.js';
import { PROVIDERS } from './providers/notification-results.js';
import type { Reference } from './settlement.js';

// A payment that is pruned or deleted leaves a remnant, so that a late repeat of its notification is not new money.

/** Call it in the transaction that deletes these payments. It drops what their notifications said, too. */
export async function leaveRemnants(sql: Sql, payments: Reference[], nowMs: number): Promise<void> {
  for (const provider of PROVIDERS) {
    const references = payments.filter((payment) => payment.provider === provider).map(({ reference }) => reference);
    if (references.length === 0) continue;
    await sql.execute('REPLACE INTO payment_remnants (reference, provider, created_at) VALUES ?', [
      references.map((reference) => [reference, provider, nowMs]),
    ]);
    await sql.execute('DELETE FROM provider_payments WHERE provider = ? AND reference IN (?)', [provider, references]);
    await dropRefundReports(sql, provider, references);
  }
}

/** The shop may have recorded one reference on orders of two sales, and the payment that stays needs its reports. */
async function dropRefundReports(sql: Sql, provider: string, references: string[]): Promise<void> {
  const isGone = (table: string): string =>
    `reference IN (?) AND NOT EXISTS (SELECT 1 FROM payments WHERE reference = ${table}.reference AND provider = ?)`;
  const drop = (table: string, clause: string): Promise<unknown> =>
    sql.execute(`DELETE FROM ${table} WHERE ${isGone(table)} ${clause}`, [references, provider, provider]);
  await drop('provider_refunds', 'AND provider = ?');
  if (provider === 'stripe') await drop('stripe_reports', '');
}

export async function isOnlyRemnant(sql: Sql, { provider, reference }: Reference): Promise<boolean> {
  const rows = await sql.query(
    `SELECT 1 FROM payment_remnants AS remnant WHERE reference = ? AND provider = ?
       AND NOT EXISTS (SELECT 1 FROM payments WHERE reference = remnant.reference AND provider = remnant.provider)`,
    [reference, provider],
  );
  return rows.length > 0;
}
