import { NOT_REFUNDED, type PaymentRecord } from '../ledger/records/payment-record.js';
import type { OrderRecord } from '../ledger/records/records.js';
import { named, nullable, object } from '../http/schemas.js';
import { PAYMENT_FIELDS, type PaymentView, paymentView } from '../ledger/payment-view.js';
import { ORDER_SCHEMA, type OrderView, orderView } from '../ledger/views.js';

export const PAYMENTS_PER_BATCH = 128;
export const MAX_AMOUNT = 9e15;
export const MAX_PROVIDER_LENGTH = 64;
export const MAX_REFERENCE_LENGTH = 200;

/** Money that has arrived. Its texts hold no control characters, and keep the bounds above. */
export interface Money extends Pick<
  PaymentRecord,
  'orderId' | 'provider' | 'reference' | 'amount' | 'adjustment' | 'currency'
> {
  /** The provider does not say what the checkout added, so the order's `checkoutAdjustment` is the adjustment. */
  isOneTotal?: boolean;
  /** The mode of the provider that reported it. Money on the shop's word has none, and is as real as its sale. */
  notifiedAs?: 'live' | 'test';
}

export function isNotified({ notifiedAs }: Money): boolean {
  return notifiedAs !== undefined;
}

export type Reference = Pick<PaymentRecord, 'provider' | 'reference'>;

export function keyOfReference({ provider, reference }: Reference): string {
  return `${provider}\t${reference}`;
}

/** Rows to insert, sorted by the first columns, which are their key, so that two writers do not deadlock. */
export function inKeyOrder<Row extends unknown[]>(rows: Row[], keyColumns: number): Row[] {
  return rows
    .map((row) => ({ row, key: row.slice(0, keyColumns).join('\t') }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ row }) => row);
}

/** A payment with its order, or its cart's first, as it is now. Both `saleId` and `order` are null if the order is unknown. */
export interface Settlement {
  saleId: string | null;
  payment: PaymentRecord;
  order: OrderRecord | null;
}

/** `conflict` is a known reference with another amount, adjustment or currency. Like `replayed`, it changed nothing. */
export type PaymentOutcome = Settlement & { kind: 'recorded' | 'replayed' | 'conflict' };

export type SettlementView = PaymentView & { order: OrderView | null };

export const SETTLEMENT_SCHEMA = named(
  'PaymentWithOrder',
  object({ ...PAYMENT_FIELDS, order: nullable(ORDER_SCHEMA) }),
);

export function settlementView({ saleId, payment, order }: Settlement): SettlementView {
  return Object.assign(paymentView(saleId, payment), { order: order && orderView(saleId!, order) });
}

/** Not decided yet: a refund due, for no reason so far. */
export function newPayment(id: string, money: Money, nowMs: number): PaymentRecord {
  return {
    id,
    orderId: money.orderId,
    provider: money.provider,
    reference: money.reference,
    amount: money.amount,
    adjustment: money.adjustment,
    currency: money.currency,
    version: 1,
    status: 'refund_due',
    reason: null,
    createdAt: nowMs,
    ...NOT_REFUNDED,
    test: false,
    reportedOrderId: null,
    reportedAdjustment: 0,
  };
}

/** What a payment that names this order must come to, before its adjustment. */
export function amountDue({ cartAmount, unitPrice, quantity }: OrderRecord): number {
  return cartAmount ?? unitPrice * quantity;
}

export function repeatKind(known: PaymentRecord, money: Money): 'replayed' | 'conflict' {
  const adjustments = [known.adjustment, ...(known.reportedOrderId === null ? [] : [known.reportedAdjustment])];
  const isSame =
    known.amount === money.amount && adjustments.includes(money.adjustment) && known.currency === money.currency;
  return isSame ? 'replayed' : 'conflict';
}
