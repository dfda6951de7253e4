import * as schema from '../http/schemas.js';
import { isoTime } from '../runtime/iso-time.js';
import { PAYMENT_REASONS, PAYMENT_STATUSES, type PaymentRecord } from './records/payment-record.js';

export interface PaymentView extends Omit<PaymentRecord, 'version' | 'restocked' | 'createdAt' | 'refundedAt'> {
  saleId: string | null;
  createdAt: string;
  refundedAt: string | null;
}

export const PAYMENT_FIELDS = {
  id: schema.text,
  orderId: schema.text,
  saleId: schema.nullable(schema.text),
  provider: schema.text,
  reference: schema.text,
  amount: schema.money,
  adjustment: schema.money,
  currency: schema.text,
  status: schema.choice(PAYMENT_STATUSES),
  reason: schema.nullable(schema.choice(PAYMENT_REASONS)),
  createdAt: schema.time,
  refundedAt: schema.nullable(schema.time),
};

export const PAYMENT_SCHEMA = schema.named('Payment', schema.object(PAYMENT_FIELDS));

export function paymentView(saleId: string | null, payment: PaymentRecord): PaymentView {
  return {
    id: payment.id,
    orderId: payment.orderId,
    saleId,
    provider: payment.provider,
    reference: payment.reference,
    amount: payment.amount,
    adjustment: payment.adjustment,
    currency: payment.currency,
    status: payment.status,
    reason: payment.reason,
    createdAt: isoTime(payment.createdAt),
    refundedAt: payment.refundedAt === null ? null : isoTime(payment.refundedAt),
  };
}
