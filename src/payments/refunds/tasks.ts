import type { Problem } from '../../http/problems/problem.js';
import { type PaymentRecord, refundedAmountOf } from '../../ledger/records/payment-record.js';
import { planDispute, reportedDisputeOf, type ShopDispute } from '../disputes/dispute-rules.js';
import type { Reports, ShopTotal } from './refund-reports.js';
import {
  abovePayment,
  callDigestOf,
  faultOf,
  isRepeat,
  planRefund,
  type Refundable,
  type RefundPlan,
  type ShopRefund,
  totalAskedFor,
} from './refund-rules.js';
import { reportedTotalOf } from './reported-total.js';

/** What to do to one payment: what the shop says, or what its provider's reports add up to. */
export type Task =
  | { kind: 'refund'; refund: ShopRefund }
  | { kind: 'dispute'; dispute: ShopDispute }
  | { kind: 'reported_refunds' }
  | { kind: 'reported_dispute'; coveredBefore: number };

/** What is wrong with the shop's word, if anything. */
export function faultOfTask(task: Task, refundable: Refundable): Problem | undefined {
  if (task.kind === 'refund') return faultOf(refundable, task.refund);
  return task.kind === 'dispute' ? abovePayment('amount', task.dispute.amount, refundable.payment) : undefined;
}

/** Undefined if the task changes nothing. */
export function planTask(task: Task, refundable: Refundable, reports: Reports): RefundPlan | undefined {
  const { payment } = refundable;
  switch (task.kind) {
    case 'refund': {
      const { refund } = task;
      if (isRepeat(payment, refund)) return undefined;
      const total = Math.max(totalAskedFor(payment, refund) ?? 0, refundedAmountOf(payment));
      return planRefund(refundable, { ...refund, total, callDigest: callDigestOf(refund) });
    }
    case 'dispute': {
      const { status, amount = payment.dispute?.amount ?? payment.amount } = task.dispute;
      return planDispute(payment, { status, amount });
    }
    case 'reported_refunds': {
      const total = reportedTotalOf(payment, reports);
      return total === undefined ? undefined : planRefund(refundable, { total });
    }
    case 'reported_dispute': {
      const dispute = reportedDisputeOf(payment, reports.disputes, task.coveredBefore);
      return dispute && planDispute(payment, dispute);
    }
  }
}

/** The total that the shop vouches for by this task, if any. */
export function shopTotalOf(task: Task, payment: PaymentRecord): ShopTotal | undefined {
  if (task.kind !== 'refund' || isRepeat(payment, task.refund)) return undefined;
  const total = totalAskedFor(payment, task.refund);
  return total !== undefined && total >= refundedAmountOf(payment) ? { payment, total } : undefined;
}
