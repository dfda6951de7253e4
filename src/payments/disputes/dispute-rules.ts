import { isDeepStrictEqual } from 'node:util';
import type { Dispute } from '../../client/resources.js';
import { DISPUTE_STATUSES, dueAmountOf, type PaymentRecord } from '../../ledger/records/payment-record.js';
import type { RefundPlan } from '../refunds/refund-rules.js';

/** Without an amount, it is that of the dispute so far, or else the payment's. */
export type ShopDispute = Pick<Dispute, 'status'> & Partial<Dispute>;

/** What a provider says of one dispute. */
export interface ReportedDispute extends Dispute {
  reference: string;
  disputeId: string;
  currency: string;
}

/** Undefined if it changes nothing. The payment's orders stay as they are. */
export function planDispute(payment: PaymentRecord, dispute: Dispute): RefundPlan | undefined {
  if (isDeepStrictEqual(payment.dispute, dispute)) return undefined;
  const changed = { ...payment, dispute, version: payment.version + 1 };
  const isDueAgain = dueAmountOf(changed) > dueAmountOf(payment);
  return {
    payment: changed,
    stamps: 'disputeChangedAt',
    tags: isDueAgain ? ['payment.dispute_updated', 'payment.refund_due'] : ['payment.dispute_updated'],
    steps: [],
  };
}

/**
 * A payment's dispute, by all reports about its reference. Undefined if they say nothing new. The shop may have recorded
 * one charge on several orders, and then the older payments, which come to `coveredBefore`, are disputed first.
 */
export function reportedDisputeOf(
  payment: PaymentRecord,
  reports: ReportedDispute[],
  coveredBefore: number,
): Dispute | undefined {
  // Rarely, a charge is disputed twice. Then those count whose money is gone, if there are any.
  const status = DISPUTE_STATUSES.find((stage) => reports.some((report) => report.status === stage));
  if (!status) return undefined;
  const counted = reports.filter((report) => status === 'won' || report.status !== 'won');
  // An amount in another currency does not say which part is meant.
  const total = counted.reduce((sum, one) => sum + (one.currency === payment.currency ? one.amount : Infinity), 0);
  const amount = Math.min(total - coveredBefore, payment.amount);
  if (amount <= 0) return undefined;
  const isShopAhead =
    payment.dispute && DISPUTE_STATUSES.indexOf(payment.dispute.status) > DISPUTE_STATUSES.indexOf(status);
  return isShopAhead && reports.length === 1 ? undefined : { status, amount };
}
