import type { Sql } from '../../database/session.js';
import type { Change } from '../../ledger/records/changes.js';
import { ITEM, ORDER } from '../../ledger/records/records.js';
import { selectRecords } from '../../ledger/records/stored-records.js';
import { NO_ORDER, storedOrder } from '../order-finder.js';
import { type CheckoutOutcome, checkoutView, inCheckout, notUnpaid } from './checkout-replies.js';
import type { NewCheckout } from './checkout.dto.js';

/** A closed sale has no unpaid order, but the winner of a free one may come for it at any time. */
export async function checkOutClosed(
  sql: Sql,
  orderId: string,
  { buyerId, reference, test = false }: NewCheckout,
  nowMs: number,
): Promise<{ result: CheckoutOutcome; changes: Change[] }> {
  const found = await storedOrder(sql, orderId);
  if (found?.order.buyerId !== buyerId || found.order.test !== test) return { result: NO_ORDER, changes: [] };
  const { saleId, order: named, cart } = found;
  if (cart.some(({ unitPrice }) => unitPrice > 0) || !cart.some(({ status }) => status === 'paid')) {
    return { result: notUnpaid(named.status), changes: [] };
  }
  const present = named.checkoutReference;
  if (present !== null && present !== reference) return { result: inCheckout(present), changes: [] };

  const isChanged = present === null;
  const bound = isChanged
    ? cart.map((order) => ({ ...order, checkoutReference: reference, version: order.version + 1, updatedAt: nowMs }))
    : cart;
  const items = await selectRecords(sql, ITEM, 'sale_id = ? AND sku IN (?)', [saleId, cart.map(({ sku }) => sku)]);
  const titles = new Map(items.map(({ record }) => [record.sku, record.title]));
  const lines = bound
    .filter(({ status }) => status === 'paid')
    .map((order) => ({ order, title: titles.get(order.sku)! }));
  return {
    result: { checkout: checkoutView(saleId, lines), isChanged },
    changes: isChanged ? bound.map((order) => ({ tag: 'order.updated', record: ORDER.encode(order) })) : [],
  };
}
