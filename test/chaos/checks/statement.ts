import type { Books, History } from '../history.js';
import { attemptsAt, refused, type Report, succeeded } from './common.js';

/** The workload says one thing about a payment's dispute, however often. */
export function disputes(history: History, { payments }: Books, report: Report): void {
  const attemptsById = attemptsAt('dispute', history);
  for (const { id, disputeStatus = null } of payments) {
    const attempts = (attemptsById.get(id) ?? []).filter((attempt) => !refused(attempt));
    if (attempts.some((attempt) => succeeded(attempt) && attempt.request.status !== disputeStatus))
      report('lost_payment', `the dispute of payment ${id} is not stored as it was acknowledged`);
    if (disputeStatus !== null && !attempts.some(({ request }) => request.status === disputeStatus))
      report('unasked', `the dispute of payment ${id} is stored, but was refused or never sent`);
  }
}

/** A dispute is for the whole payment, and no refund fails. */
export function statement(_history: History, { payments }: Books, report: Report): void {
  for (const { id, amount, refundedAmount, disputeStatus, movements = [] } of payments) {
    const expected = {
      refund: -refundedAmount,
      refund_failed: 0,
      chargeback: disputeStatus ? -amount : 0,
      chargeback_reversed: disputeStatus === 'won' ? amount : 0,
    };
    for (const [kind, total] of Object.entries(expected)) {
      const stated = movements.reduce((sum, one) => sum + (one.kind === kind ? one.amount : 0), 0);
      if (stated !== total)
        report('books', `the statement has ${stated} as ${kind} of payment ${id}, and not ${total}`);
    }
  }
}
