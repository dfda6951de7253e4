import { createHash } from 'node:crypto';
import { Problem } from '../../http/problems/problem.js';
import type { EventType } from '../../ledger/records/changes.js';
import { type PaymentRecord, refundedAmountOf } from '../../ledger/records/payment-record.js';
import type { OrderRecord } from '../../ledger/records/records.js';
import type { Refund } from '../payment.dto.js';
import { faultOfGoods, type Goods, type OrderStep, stepsOf } from './returns.js';

const MAX_REFUND_CALLS = 20;

/** A payment with its order, or with all orders of its cart. It has none if the order is unknown. */
export interface Refundable {
  payment: PaymentRecord;
  orders: OrderRecord[];
}

/** The shop's record of a refund, with its `Idempotency-Key`. */
export type ShopRefund = Refund & { retryKey?: string };

export interface RefundRequest extends Goods {
  /** What has gone back in all, up to the payment's amount. Less than before means that a refund has failed. */
  total: number;
  /** Kept on the payment, so that a repeat of the call is known. */
  callDigest?: string;
}

export interface RefundPlan {
  payment: PaymentRecord;
  /** The payment's field that gets the time at which the plan is carried out. */
  stamps?: 'refundedAt' | 'refundChangedAt' | 'disputeChangedAt';
  tags: (EventType | 'payment')[];
  steps: OrderStep[];
}

function boughtOrders({ payment, orders }: Refundable): OrderRecord[] {
  return payment.reason === null ? orders : [];
}

/** Only a call with `previousRefundedAmount` needs one, since any other is safe to repeat as it is. */
export function callDigestOf(refund: ShopRefund): string | undefined {
  const { retryKey, previousRefundedAmount, refundedAmount, orderIds, returns, restock } = refund;
  if (retryKey === undefined || previousRefundedAmount === undefined) return undefined;
  const units = returns?.map(({ orderId, quantity, restocked }) => [orderId, quantity, restocked]);
  const call = JSON.stringify([retryKey, previousRefundedAmount, refundedAmount, orderIds, units, restock]);
  return createHash('sha256').update(call).digest('hex').slice(0, 16);
}

export function isRepeat({ refundCalls }: PaymentRecord, refund: ShopRefund): boolean {
  const digest = callDigestOf(refund);
  return digest !== undefined && refundCalls.includes(digest);
}

/** What is wrong with the shop's record of a refund, if anything. */
export function faultOf(refundable: Refundable, refund: ShopRefund): Problem | undefined {
  const { payment } = refundable;
  const { refundedAmount, previousRefundedAmount } = refund;
  const present = refundedAmountOf(payment);
  if (isRepeat(payment, refund)) return undefined;
  if (previousRefundedAmount !== undefined && previousRefundedAmount !== present) {
    const detail = `The payment's refunds total ${present}, not ${previousRefundedAmount}. Another refund may have been recorded meanwhile.`;
    return new Problem('invalid_state', detail).coded('refunds_changed');
  }
  return abovePayment('refundedAmount', refundedAmount, payment) ?? faultOfGoods(boughtOrders(refundable), refund);
}

export function abovePayment(field: string, amount = 0, { amount: max }: PaymentRecord): Problem | undefined {
  if (amount <= max) return undefined;
  return Problem.invalidField(field, `must be at most the payment's amount, ${max}`, 'above_payment', { max });
}

/** Undefined if the call is about goods alone. */
export function totalAskedFor({ amount }: PaymentRecord, { refundedAmount, returns }: ShopRefund): number | undefined {
  return refundedAmount ?? (returns ? undefined : amount);
}

/** The rules of a refund, for open and closed sales alike. Undefined if the request changes nothing. */
export function planRefund(refundable: Refundable, request: RefundRequest): RefundPlan | undefined {
  const { payment } = refundable;
  const { total, orderIds = [], returns = [], callDigest } = request;
  const bought = boughtOrders(refundable);
  // Any refund of a payment of 0 reaches its amount, so there only the goods say how much of it is undone.
  const goesByGoods = payment.amount === 0 && orderIds.length + returns.length > 0;
  const steps = stepsOf(bought, request, total === payment.amount && !goesByGoods);
  const staysPaid = ({ id, status }: OrderRecord): boolean =>
    status === 'paid' && !steps.some(({ orderId, event }) => orderId === id && event === 'order.refunded');
  const isWhole = total === payment.amount && !bought.some(staysPaid);

  const events = eventsOf(payment, total, isWhole);
  if (events.length === 0 && steps.length === 0) return undefined;
  const wasWhole = payment.status === 'refunded';
  const refund: Partial<PaymentRecord> = isWhole
    ? { status: 'refunded', refundedPart: 0, refundChangedAt: null, refundFailed: false }
    : { refundedPart: total, ...(wasWhole && { status: 'refund_due', refundedAt: null, refundFailed: true }) };
  const refundCalls = payment.refundCalls.concat(callDigest ?? []).slice(-MAX_REFUND_CALLS);
  return {
    payment: { ...payment, ...refund, refundCalls, version: payment.version + 1 },
    stamps: !isWhole ? 'refundChangedAt' : wasWhole ? undefined : 'refundedAt',
    tags: events.length > 0 ? events : ['payment'],
    steps,
  };
}

function eventsOf(payment: PaymentRecord, total: number, isWhole: boolean): EventType[] {
  const wasWhole = payment.status === 'refunded';
  if (isWhole) return wasWhole ? [] : ['payment.refunded'];
  if (wasWhole) return ['payment.refund_failed', 'payment.refund_due'];
  const before = refundedAmountOf(payment);
  return total > before ? ['payment.partially_refunded'] : total < before ? ['payment.refund_failed'] : [];
}
