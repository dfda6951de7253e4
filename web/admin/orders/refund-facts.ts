import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { path, readAll, request, withQuery } from '../api/requests.js';
import type { Activity, Cart, Order, Payment, Sale } from '../api/types.js';

const FACTS_EVERY_MS = 2000;

export interface RefundFacts {
  payment: Payment;
  /** Those that the payment bought. */
  orders: Order[];
  isSaleOver: boolean;
  /** The entry that brought the refunds to their present total. A provider's notification makes none. */
  recorded?: Activity;
}

async function readPayment({ id, reference, test }: Payment): Promise<Payment> {
  const payments = await readAll<Payment>(withQuery('/payments', { reference, test: String(test) }));
  return payments.find((payment) => payment.id === id)!;
}

async function ordersOf({ orderId, saleId, reason }: Payment): Promise<Order[]> {
  if (saleId === null || (reason !== null && reason !== 'refund_failed')) return [];
  const order = await request<Order>('GET', path`/orders/${orderId}`);
  return order.cartId ? (await request<Cart>('GET', path`/carts/${order.cartId}`)).orders : [order];
}

/** The orders that a payment bought. They are read again once it shows another refund. */
export function useOrdersOf(payment: Payment): UseQueryResult<Order[]> {
  return useQuery({ queryKey: ['orders of', payment.id, payment.refundedAmount], queryFn: () => ordersOf(payment) });
}

async function isOver(saleId: string | null): Promise<boolean> {
  return saleId !== null && ['ended', 'closed'].includes((await request<Sale>('GET', path`/sales/${saleId}`)).status);
}

async function recordOf({ id, saleId, amount, refundedAmount }: Payment): Promise<Activity | undefined> {
  if (refundedAmount === 0) return undefined;
  const entries = await readAll<Activity>(withQuery('/activity', { action: 'recordRefund', resourceId: id, saleId }));
  return entries.findLast(({ details }) => (details.refundedAmount ?? amount) === refundedAmount);
}

/** Never from an earlier reading: on the strength of this, an operator sends money. */
export function useRefundFacts(listed: Payment): UseQueryResult<RefundFacts> {
  return useQuery({
    queryKey: ['refund', listed.id],
    async queryFn() {
      const [payment, orders, isSaleOver] = await Promise.all([
        readPayment(listed),
        ordersOf(listed),
        isOver(listed.saleId),
      ]);
      return { payment, orders, isSaleOver, recorded: await recordOf(payment) };
    },
    gcTime: 0,
    refetchInterval: FACTS_EVERY_MS,
  });
}
