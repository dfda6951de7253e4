import type { Change, EventType } from '../records/changes.js';
import { dueAmountOf, NOT_REFUNDED, PAYMENT, type PaymentRecord } from '../records/payment-record.js';
import { ORDER, type OrderRecord } from '../records/records.js';

// Redis keeps only a row's latest state, so the way there is worked out from its times. Several edits become one event.

/** In the order in which an order can go through them. */
const LATER_STATUSES = ['expired', 'paid', 'cancelled', 'refunded'] as const;

/** The events that lead from MySQL's order, if it has one, to Redis's. */
export function lostOrderEvents(order: OrderRecord, stored?: OrderRecord): Change[] {
  const events: Change[] = [];
  const add = (tag: EventType, state: OrderRecord): number => events.push({ tag, record: ORDER.encode(state) });
  let state = stored ?? asCreated(order);
  if (!stored) add('order.created', state);
  if (!stored && state.status === 'paid') add('order.paid', state);
  for (const status of LATER_STATUSES) {
    const field = `${status}At` as const;
    const atMs = order[field];
    if (atMs === null || state[field] !== null) continue;
    const isLatest = status === order.status && atMs === order.updatedAt;
    state = isLatest ? order : { ...state, status, version: state.version + 1, updatedAt: atMs, [field]: atMs };
    add(`order.${status}`, state);
  }
  if (state.version < order.version) add('order.updated', order);
  return events;
}

/** The same for a payment. One that pays for its order makes no event of its own. */
export function lostPaymentEvents(payment: PaymentRecord, stored?: PaymentRecord): Change[] {
  const events: Change[] = [];
  const add = (tag: EventType, state: PaymentRecord): number => events.push({ tag, record: PAYMENT.encode(state) });
  const earlier = stored ?? asRecorded(payment);
  if (!stored && earlier.status === 'refund_due') add('payment.refund_due', earlier);
  if (payment.refundChangedAt !== null && payment.refundChangedAt !== earlier.refundChangedAt) {
    add(payment.refundFailed ? 'payment.refund_failed' : 'payment.partially_refunded', payment);
  } else if (payment.status !== 'applied' && payment.status !== earlier.status) {
    add(`payment.${payment.status}`, payment);
  }
  if (payment.disputeChangedAt !== earlier.disputeChangedAt) {
    add('payment.dispute_updated', payment);
    // A dispute that is won brings a debt back.
    const isDueAgain = earlier.status === 'refund_due' && dueAmountOf(payment) > dueAmountOf(earlier);
    if (isDueAgain) add('payment.refund_due', payment);
  }
  return events;
}

function asCreated(order: OrderRecord): OrderRecord {
  const isFree = order.unitPrice === 0 && order.paidAt === order.createdAt;
  return {
    ...order,
    version: 1,
    status: isFree ? 'paid' : 'pending_payment',
    updatedAt: order.createdAt,
    paidAt: isFree ? order.createdAt : null,
    expiredAt: null,
    cancelledAt: null,
    refundedAt: null,
    lapsed: false,
    cancelReason: null,
    backOnSale: false,
    returnedPart: 0,
    restockedPart: 0,
    checkoutReference: null,
  };
}

function asRecorded(payment: PaymentRecord): PaymentRecord {
  return { ...payment, version: 1, status: payment.reason === null ? 'applied' : 'refund_due', ...NOT_REFUNDED };
}
