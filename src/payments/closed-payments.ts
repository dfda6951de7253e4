import type { Sql } from '../database/session.js';
import { Ledger } from '../ledger/ledger.js';
import { REFUND_REASONS } from '../ledger/records/order-status.js';
import { PAYMENT, type PaymentRecord } from '../ledger/records/payment-record.js';
import { ORDER, type OrderRecord } from '../ledger/records/records.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { RedisClock } from '../redis/redis-clock.js';
import { amountDue, type Money, newPayment, type PaymentOutcome, repeatKind } from './settlement.js';

/**
 * A payment that Redis has no part in, because the sale has closed or the order is unknown. Such money can buy nothing
 * any more, so it is always a refund due.
 */
export function recordClosed(
  ledger: Ledger,
  clock: RedisClock,
  saleId: string | null,
  id: string,
  reported: Money,
): Promise<PaymentOutcome> {
  return ledger.changeClosed<PaymentOutcome>(saleId, async (sql) => {
    const [cart = []] = await cartsOf(sql, saleId, [reported.orderId]);
    const order = cart[0] ?? null;
    const money = { ...reported, orderId: order?.id ?? reported.orderId };
    if (order && money.isOneTotal) money.adjustment = order.checkoutAdjustment;
    const orderIds = [money.orderId, ...(order?.paymentsMovedTo ?? [])];
    const rows = await selectRecords(sql, PAYMENT, 'order_id IN (?) AND provider = ? AND reference = ?', [
      orderIds,
      money.provider,
      money.reference,
    ]);
    const known = rows.find(({ record }) => [record.orderId, record.reportedOrderId].includes(money.orderId))?.record;
    if (known) {
      const bought = known.orderId === money.orderId ? order : (await cartsOf(sql, saleId, [known.orderId]))[0]![0]!;
      return { result: { kind: repeatKind(known, money), saleId, payment: known, order: bought }, changes: [] };
    }
    const test = order?.test === true && money.notifiedAs !== 'live';
    const payment = { ...newPayment(id, money, clock.nowMs()), reason: reasonFor(money, cart), test };
    return {
      result: { kind: 'recorded', saleId, payment, order },
      changes: [{ tag: 'payment.refund_due', record: PAYMENT.encode(payment) }],
    };
  });
}

/** For each order, those of its cart in the request's order. Outside a cart that is the order alone, and without a sale none. */
export async function cartsOf(sql: Sql, saleId: string | null, orderIds: string[]): Promise<OrderRecord[][]> {
  const orders = new Map<string, OrderRecord>();
  const load = async (ids: string[]): Promise<OrderRecord[]> => {
    const missing = ids.filter((id) => saleId !== null && !orders.has(id));
    const rows = missing.length === 0 ? [] : await selectRecords(sql, ORDER, 'id IN (?)', [missing.map(BigInt)]);
    for (const { record } of rows) orders.set(record.id, record);
    return ids.flatMap((id) => orders.get(id) ?? []);
  };
  // A cart has the id of its first order, which names the others.
  const firsts = await load((await load(orderIds)).flatMap(({ cartId }) => cartId ?? []));
  await load(firsts.flatMap(({ cartMateIds }) => cartMateIds));
  return orderIds.map((orderId) => {
    const first = orders.get(orders.get(orderId)?.cartId ?? orderId);
    return first ? [first, ...first.cartMateIds.flatMap((id) => orders.get(id) ?? [])] : [];
  });
}

function reasonFor(money: Money, cart: OrderRecord[]): PaymentRecord['reason'] {
  // A free order of a paid cart may have been cancelled alone, so one with a price speaks for the cart.
  const order = cart.find(({ unitPrice }) => unitPrice > 0) ?? cart[0];
  if (!order) return 'unknown_order';
  if (order.test && money.notifiedAs === 'live') return 'test_sale';
  if (money.currency !== order.currency || money.amount - money.adjustment !== amountDue(order))
    return 'amount_mismatch';
  // A sale closes only once it has no unpaid order.
  return order.status === 'pending_payment' ? 'late' : REFUND_REASONS[order.status];
}
