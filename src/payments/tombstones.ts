import type { Sql } from '../database/session.js';
import { PROVIDERS } from './providers/notification-results.js';
import { keyOfReference, type Reference } from './settlement.js';

// A payment that is pruned or deleted leaves a tombstone, so that a late repeat of its notification is not new money.

/** Call it in the transaction that deletes these payments. It drops what their notifications said, too. */
export async function leaveTombstones(sql: Sql, payments: Reference[], nowMs: number): Promise<void> {
  for (const provider of PROVIDERS) {
    const references = payments.filter((payment) => payment.provider === provider).map(({ reference }) => reference);
    if (references.length === 0) continue;
    await sql.execute('REPLACE INTO payment_tombstones (reference, provider, created_at) VALUES ?', [
      references.map((reference) => [reference, provider, nowMs]),
    ]);
    await sql.execute('DELETE FROM provider_payments WHERE provider = ? AND reference IN (?)', [provider, references]);
    // The shop may have recorded one reference on orders of two sales, and the payment that stays needs its reports.
    for (const table of ['provider_refunds', 'refund_reports', 'provider_disputes']) {
      await sql.execute(`DELETE FROM ${table} WHERE provider = ? AND reference IN (?) AND ${hasNoPayment(table)}`, [
        provider,
        references,
      ]);
    }
  }
}

/** The keys of those references that have a tombstone, and no payment beside it. */
export async function deletedAmong(sql: Sql, references: Reference[]): Promise<Set<string>> {
  if (references.length === 0) return new Set();
  const rows = await sql.query<Reference>(
    `SELECT provider, reference FROM payment_tombstones WHERE reference IN (?) AND ${hasNoPayment('payment_tombstones')}`,
    [references.map(({ reference }) => reference)],
  );
  return new Set(rows.map(keyOfReference));
}

function hasNoPayment(table: string): string {
  return `NOT EXISTS (SELECT 1 FROM payments WHERE reference = ${table}.reference AND provider = ${table}.provider)`;
}
