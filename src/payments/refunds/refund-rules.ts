import { Problem } from '../../http/problems/problem.js';
import type { EventType } from '../../ledger/records/changes.js';
import { type PaymentRecord, refundedAmountOf } from '../../ledger/records/payment-record.js';
import type { OrderRecord } from '../../ledger/records/records.js';
import type { Refund } from '../payment.dto.js';

/** A payment with its order, or with all orders of its cart. It has none if the order is unknown. */
export interface Refundable {
  payment: PaymentRecord;
  orders: OrderRecord[];
}

export interface RefundRequest {
  /** What has gone back in all, up to the payment's amount. Less than before means that a refund has failed. */
  total: number;
  /** The orders that go back. The whole amount takes back all of them, whichever are named. */
  orderIds?: string[];
  /** Applies to the named orders, or else to all that are refunded. */
  restock?: boolean;
}

interface OrderStep {
  orderId: string;
  takesBack: boolean;
  marksBackOnSale: boolean;
  /** Refunded units leave the total, since they may have been shipped, until a restock brings them back. */
  totalChange: number;
}

export interface RefundPlan {
  payment: PaymentRecord;
  /** The payment's field that gets the time at which the plan is carried out. */
  stamps?: 'refundedAt' | 'refundChangedAt';
  tags: (EventType | 'payment')[];
  steps: OrderStep[];
}

function boughtOrders({ payment, orders }: Refundable): OrderRecord[] {
  return payment.reason === null ? orders : [];
}

/** What is wrong with the shop's record of a refund, if anything. */
export function faultOf(refundable: Refundable, { refundedAmount = 0, orderIds = [] }: Refund): Problem | undefined {
  const max = refundable.payment.amount;
  if (refundedAmount > max) {
    const message = `must be at most the payment's amount, ${max}`;
    return Problem.invalidField('refundedAmount', message, 'above_payment', { max });
  }
  const orderId = orderIds.find((named) => !boughtOrders(refundable).some(({ id }) => id === named));
  if (orderId === undefined) return undefined;
  const message = `names ${orderId}, which this payment did not buy`;
  return Problem.invalidField('orderIds', message, 'not_bought', { orderId });
}

/** The rules of a refund, for open and closed sales alike. Undefined if the request changes nothing. */
export function planRefund(refundable: Refundable, request: RefundRequest): RefundPlan | undefined {
  const { payment } = refundable;
  const { total, orderIds, restock = false } = request;
  const isWhole = total === payment.amount;
  const steps: OrderStep[] = [];
  let { restocked } = payment;

  for (const order of boughtOrders(refundable)) {
    const isNamed = orderIds?.includes(order.id);
    const takesBack = order.status === 'paid' && (isWhole || isNamed === true);
    const isOffSale = (takesBack || order.status === 'refunded') && !order.backOnSale && !payment.restocked;
    const restocks = restock && isOffSale && isNamed !== false;
    if (!takesBack && !restocks) continue;
    // The first format has only the payment's mark, which is enough for the full refund of a single order.
    const marksPayment = restocks && isWhole && order.cartId === null;
    restocked ||= marksPayment;
    steps.push({
      orderId: order.id,
      takesBack,
      marksBackOnSale: restocks && !marksPayment,
      totalChange: (Number(restocks) - Number(takesBack)) * order.quantity,
    });
  }

  const events = eventsOf(payment, total);
  if (events.length === 0 && steps.length === 0) return undefined;
  const wasWhole = payment.status === 'refunded';
  const refund: Partial<PaymentRecord> = isWhole
    ? { status: 'refunded', refundedPart: 0, refundChangedAt: null, refundFailed: false }
    : { refundedPart: total, ...(wasWhole && { status: 'refund_due', refundedAt: null, refundFailed: true }) };
  return {
    payment: { ...payment, ...refund, restocked, version: payment.version + 1 },
    stamps: !isWhole ? 'refundChangedAt' : wasWhole ? undefined : 'refundedAt',
    tags: events.length > 0 ? events : ['payment'],
    steps,
  };
}

function eventsOf(payment: PaymentRecord, total: number): EventType[] {
  const wasWhole = payment.status === 'refunded';
  if (total === payment.amount) return wasWhole ? [] : ['payment.refunded'];
  if (wasWhole) return ['payment.refund_failed', 'payment.refund_due'];
  const before = refundedAmountOf(payment);
  return total > before ? ['payment.partially_refunded'] : total < before ? ['payment.refund_failed'] : [];
}
