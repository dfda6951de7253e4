import { movementsOf, PAYMENT } from '../records/payment-record.js';
import { numberAt } from '../records/record-kind.js';

const VERSION = PAYMENT.fields.indexOf('version');

/**
 * Copies the movements in these payments' records to the table in which the statement finds them by time. Safe to
 * repeat. A payment as it first came has none, since its own row is its place in the statement.
 */
export function copyMovementsSql(records: string[]): string[] {
  const rows = records
    .filter((record) => numberAt(record, VERSION) > 1)
    .map((record) => PAYMENT.decode(record))
    .flatMap((payment) =>
      movementsOf(payment).map(({ kind, amount, at }, n) => `(${payment.id},${n + 1},'${kind}',${amount},${at})`),
    );
  if (rows.length === 0) return [];
  return [
    `INSERT INTO payment_movements (payment_id, position, kind, amount, created_at) VALUES ${rows.join()}
     ON DUPLICATE KEY UPDATE amount = VALUES(amount), created_at = VALUES(created_at)`,
  ];
}
