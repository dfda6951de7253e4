import type { Dispute } from '../../client/resources.js';
import {
  added,
  flag,
  integer,
  integerOrZero,
  json,
  list,
  orNull,
  RecordKind,
  type RecordOf,
  text,
  word,
} from './record-kind.js';

export const PAYMENT_STATUSES = ['applied', 'refund_due', 'refunded'] as const;
export const PAYMENT_REASONS = [
  'amount_mismatch',
  'late',
  'cancelled',
  'duplicate',
  'unknown_order',
  'test_sale',
] as const;

export const PAYMENT = new RecordKind('payment', 'payments', 'id', {
  id: text,
  version: integer,
  status: word<(typeof PAYMENT_STATUSES)[number]>(),
  /** Null if the payment bought its order. */
  reason: orNull(word<(typeof PAYMENT_REASONS)[number]>()),
  /** For a cart, the cart's id. */
  orderId: text,
  provider: text,
  reference: text,
  amount: integer,
  adjustment: integer,
  currency: text,
  createdAt: integer,
  refundedAt: orNull(integer),
  /** Set only by releases before 0.2.0. Their upgrade marks the order `backOnSale`. */
  restocked: flag,
  /** What has gone back, until that is the whole amount. So a full refund needs none of the added fields. */
  refundedPart: added(integerOrZero),
  /** Of the last partial or failed refund, until the whole amount has gone back. */
  refundChangedAt: added(orNull(integer)),
  /** It was `refunded`, and is a refund due again. `reason` goes on saying whether it bought its order. */
  refundFailed: added(flag),
  /** Of a test sale, unless it came from a provider's live mode. */
  test: added(flag),
  /** Set once a refund due has been applied: the order and the adjustment with which it was reported. */
  reportedOrderId: added(orNull(text)),
  reportedAdjustment: added(integerOrZero),
  /** Digests of the latest refund calls that had both a `previousRefundedAmount` and an idempotency key. */
  refundCalls: added(list<string>()),
  dispute: added(orNull(json<Dispute>())),
});

export type PaymentRecord = RecordOf<typeof PAYMENT>;

export const NOT_REFUNDED = {
  refundedAt: null,
  restocked: false,
  refundedPart: 0,
  refundChangedAt: null,
  refundFailed: false,
  refundCalls: [],
};

export function refundedAmountOf({ status, amount, refundedPart }: PaymentRecord): number {
  return status === 'refunded' ? amount : refundedPart;
}

/** What the shop still owes. An open or lost dispute has taken its amount already. */
export function dueAmountOf({ status, amount, refundedPart, dispute }: PaymentRecord): number {
  const disputed = dispute && dispute.status !== 'won' ? dispute.amount : 0;
  return status === 'refund_due' ? Math.max(0, amount - refundedPart - disputed) : 0;
}
