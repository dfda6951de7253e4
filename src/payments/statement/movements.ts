import { Problem } from '../../http/problems/problem.js';
import {
  disputedAmountOf,
  type Movement,
  movementsOf,
  type PaymentRecord,
  refundedAmountOf,
} from '../../ledger/records/payment-record.js';

/** They are all in the payment's record, and so in each of its events. */
export const MAX_MOVEMENTS = 500;

export const TOO_MANY_MOVEMENTS = new Problem(
  'invalid_state',
  `A payment takes at most ${MAX_MOVEMENTS} refunds, failed refunds and chargebacks.`,
);

/** Stands for the time at which the change is stored. refund.lua looks for it too. */
const UNDATED = 0;

/** `after`, with the movements that lead to it from `before`. */
export function withMovements(before: PaymentRecord, after: PaymentRecord): PaymentRecord {
  const refunded = refundedAmountOf(after) - refundedAmountOf(before);
  const disputed = disputedAmountOf(after) - disputedAmountOf(before);
  // The money of a dispute that is first seen as won has gone and come back.
  const wonUnseen = before.dispute === null && after.dispute?.status === 'won' ? after.dispute.amount : 0;
  const amounts: [Movement['kind'], number][] = [
    [refunded > 0 ? 'refund' : 'refund_failed', -refunded],
    [disputed > 0 ? 'chargeback' : 'chargeback_reversed', -disputed],
    ['chargeback', -wonUnseen],
    ['chargeback_reversed', wonUnseen],
  ];
  const added = amounts.flatMap(([kind, amount]) => (amount === 0 ? [] : { kind, amount, at: UNDATED }));
  return { ...after, movements: [...movementsOf(before), ...added] };
}

/** Gives the new movements their time. A process's clock may be a little behind, so that is never before an earlier row's. */
export function dated(payment: PaymentRecord, nowMs: number): PaymentRecord {
  const at = Math.max(nowMs, payment.createdAt, ...payment.movements.map((movement) => movement.at));
  return { ...payment, movements: payment.movements.map((one) => (one.at === UNDATED ? { ...one, at } : one)) };
}
