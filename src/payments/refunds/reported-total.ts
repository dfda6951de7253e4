import { type PaymentRecord, refundedAmountOf } from '../../ledger/records/payment-record.js';

/** In the order in which they count within one second. */
const REPORT_KINDS = ['failure', 'total', 'shop'] as const;

/** A word on the refunds of a payment. At Stripe and WeChat Pay those can fail, so each word needs its time. */
export interface RefundReport {
  /** A refund that failed, Stripe's total, or the shop's. */
  kind: (typeof REPORT_KINDS)[number];
  /** Of a failure, the refund's id. Of a total, its amount, which for the shop's follows the payment's id. */
  id: string;
  amount: number;
  /** In whole seconds, as Stripe gives it. */
  madeAt: number;
}

/** All that is stored about the refunds of one reference. */
export interface RefundHistory {
  /** The most that the provider has reported for one refund, or without `refundId` for all refunds of a payment. */
  refunds: { refundId: string; amount: number; total: number }[];
  history: RefundReport[];
}

export function shopReportId({ id }: PaymentRecord, total: number): string {
  return `${id} ${total}`;
}

/** How much of a payment has gone back, by its reports. Undefined if they say nothing new. */
export function reportedTotalOf(payment: PaymentRecord, { refunds, history }: RefundHistory): number | undefined {
  const charged = refunds[0]?.total ?? payment.amount;
  const most = refunds.reduce((sum, { amount }) => sum + amount, 0);
  // Also if it has failed since, so that the outcome is the same whichever notification came first.
  if (refunds.length > 0 && most >= charged && payment.status !== 'refunded' && !payment.refundFailed) {
    return payment.amount;
  }
  // A charge of another size than the payment covers other things too, or is in another currency. Then a part says nothing.
  const shareOf = (amount: number): number | undefined =>
    amount >= charged ? payment.amount : charged === payment.amount ? amount : undefined;

  const own = history.flatMap((report): RefundReport[] => {
    if (report.kind === 'shop') return report.id === shopReportId(payment, report.amount) ? [report] : [];
    // At WeChat Pay a refund that has failed can be put right, and its success is final.
    if (report.kind === 'failure' && refunds.some(({ refundId }) => refundId === report.id)) return [];
    const amount = shareOf(report.amount) ?? (report.kind === 'failure' ? report.amount : undefined);
    return amount === undefined ? [] : [{ ...report, amount }];
  });
  const present = refundedAmountOf(payment);
  const byHistory = own.some(({ kind }) => kind !== 'failure') ? totalAfter(own) : present;
  // Stripe reports totals, which are in the history. The others report refunds that have reached the buyer for good.
  const total = payment.provider === 'stripe' ? byHistory : Math.max(byHistory, shareOf(most) ?? 0);
  return total === present ? undefined : total;
}

/** Stripe's total replaces what was before, the shop's only raises it, and a failure lowers it. */
function totalAfter(reports: RefundReport[]): number {
  const rank = ({ kind }: RefundReport): number => REPORT_KINDS.indexOf(kind);
  return reports
    .toSorted((a, b) => a.madeAt - b.madeAt || rank(a) - rank(b) || a.amount - b.amount)
    .reduce((total, { kind, amount }) => {
      if (kind === 'total') return amount;
      return kind === 'shop' ? Math.max(total, amount) : Math.max(0, total - amount);
    }, 0);
}
