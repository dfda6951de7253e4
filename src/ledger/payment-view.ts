import * as schema from '../http/schemas.js';
import type { Payment } from '../client/resources.js';
import { isoTime } from '../runtime/iso-time.js';
import {
  DISPUTE_STATUSES,
  dueAmountOf,
  PAYMENT_REASONS,
  PAYMENT_STATUSES,
  type PaymentRecord,
  refundedAmountOf,
} from './records/payment-record.js';

export const SHOWN_REASONS = [...PAYMENT_REASONS, 'refund_failed'] as const;

export type PaymentView = Payment;

export const PAYMENT_FIELDS = {
  id: schema.text,
  orderId: { ...schema.text, description: "For a cart, the cart's id." },
  saleId: schema.nullable(schema.text),
  provider: schema.text,
  reference: schema.text,
  amount: schema.money,
  adjustment: schema.money,
  currency: schema.text,
  status: schema.choice(PAYMENT_STATUSES),
  reason: schema.nullable(schema.choice(SHOWN_REASONS)),
  createdAt: schema.time,
  refundedAt: schema.nullable(schema.time),
  refundedAmount: { ...schema.money, description: 'The total refunded so far, in the minor unit.' },
  test: { ...schema.boolean, description: "Of a test sale, unless it came from a provider's live mode." },
  dueAmount: { ...schema.money, description: 'What the shop still owes, after refunds and open or lost disputes.' },
  dispute: schema.nullable(schema.object({ status: schema.choice(DISPUTE_STATUSES), amount: schema.money })),
};

export const PAYMENT_SCHEMA = schema.named('Payment', schema.object(PAYMENT_FIELDS));

export function paymentView(saleId: string | null, payment: PaymentRecord): PaymentView {
  const dueAmount = dueAmountOf(payment);
  return {
    id: payment.id,
    orderId: payment.orderId,
    saleId,
    provider: payment.provider,
    reference: payment.reference,
    amount: payment.amount,
    adjustment: payment.adjustment,
    currency: payment.currency,
    // The record stays a refund due, since a dispute that is won brings the debt back.
    status: payment.status === 'refund_due' && dueAmount === 0 ? 'refunded' : payment.status,
    reason: payment.refundFailed ? 'refund_failed' : payment.reason,
    createdAt: isoTime(payment.createdAt),
    refundedAt: payment.refundedAt === null ? null : isoTime(payment.refundedAt),
    refundedAmount: refundedAmountOf(payment),
    test: payment.test,
    dueAmount,
    dispute: payment.dispute,
  };
}
