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

/** In the order in which a dispute goes through them. A bank can give back the money of one that was lost. */
export const DISPUTE_STATUSES = ['open', 'lost', 'won'] as const;
export const MOVEMENT_KINDS = ['refund', 'refund_failed', 'chargeback', 'chargeback_reversed'] as const;

/** Money that has left the shop, or come back, after its payment. */
export interface Movement {
  kind: (typeof MOVEMENT_KINDS)[number];
  /** Negative if it has left. */
  amount: number;
  at: number;
}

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
  disputeChangedAt: added(orNull(integer)),
  /** Oldest first, and only ever added to. Read it through `movementsOf`. */
  movements: added(list<Movement>()),
});

export type PaymentRecord = RecordOf<typeof PAYMENT>;

export const NOT_REFUNDED = {
  refundedAt: null,
  restocked: false,
  refundedPart: 0,
  refundChangedAt: null,
  refundFailed: false,
  refundCalls: [],
  dispute: null,
  disputeChangedAt: null,
  movements: [],
};

export function refundedAmountOf({ status, amount, refundedPart }: PaymentRecord): number {
  return status === 'refunded' ? amount : refundedPart;
}

/** What an open or a lost dispute has taken. */
export function disputedAmountOf({ dispute }: PaymentRecord): number {
  return dispute && dispute.status !== 'won' ? dispute.amount : 0;
}

/** What the shop still owes the buyer. */
export function dueAmountOf(payment: PaymentRecord): number {
  if (payment.status !== 'refund_due') return 0;
  return Math.max(0, payment.amount - payment.refundedPart - disputedAmountOf(payment));
}

/** Format 2 kept no movements, so all that it had refunded is one, as in the statement's migration. */
export function movementsOf(payment: PaymentRecord): Movement[] {
  const { movements, refundedAt, refundChangedAt, createdAt } = payment;
  const refunded = refundedAmountOf(payment);
  if (movements.length > 0 || refunded === 0) return movements;
  return [{ kind: 'refund', amount: -refunded, at: refundedAt ?? refundChangedAt ?? createdAt }];
}
