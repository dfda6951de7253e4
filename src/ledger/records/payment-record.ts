import { integer, mark, orNull, RecordKind, type RecordOf, text, word } from './record-kind.js';

export const PAYMENT_STATUSES = ['applied', 'refund_due', 'refunded'] as const;
export const PAYMENT_REASONS = ['amount_mismatch', 'late', 'cancelled', 'duplicate', 'unknown_order'] as const;

export const PAYMENT = new RecordKind('payment', 'payments', 'id', {
  id: text,
  version: integer,
  status: word<(typeof PAYMENT_STATUSES)[number]>(),
  /** Null if the payment bought its order. */
  reason: orNull(word<(typeof PAYMENT_REASONS)[number]>()),
  orderId: text,
  provider: text,
  reference: text,
  amount: integer,
  adjustment: integer,
  currency: text,
  createdAt: integer,
  refundedAt: orNull(integer),
  restocked: mark,
});

export type PaymentRecord = RecordOf<typeof PAYMENT>;
