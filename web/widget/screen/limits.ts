import type { Item, Order, Sale } from '../../../src/client/index.js';
import type { Buyer, Line } from './facts.js';

const MAX_QUANTITY = 10_000;

export type Limit = 'sale' | 'group' | 'item';

/** The units that count against a buyer's limits. */
export function heldBy(orders: Order[] = []): Line[] {
  return orders
    .filter(({ status }) => status === 'pending_payment' || status === 'paid')
    .map(({ sku, quantity, returnedQuantity }) => ({ sku, quantity: quantity - returnedQuantity }));
}

export function limitOf(limit: Limit, sale: Sale, item: Item): number | null {
  if (limit === 'group') return sale.groups.find(({ id }) => id === item.group)?.limitPerBuyer ?? null;
  return (limit === 'sale' ? sale : item).limitPerBuyer;
}

/** How many more of an item a buyer with these units may take, and the narrowest limit that says so. The service has the last word. */
export function allowanceOf(sale: Sale, item: Item, taken: Line[]): { units: number; limit?: Limit } {
  const counts: Record<Limit, (sku: string) => boolean> = {
    item: (sku) => sku === item.sku,
    group: (sku) => sale.items.some((other) => other.sku === sku && other.group === item.group),
    sale: () => true,
  };
  let allowance: { units: number; limit?: Limit } = { units: MAX_QUANTITY };
  for (const limit of ['item', 'group', 'sale'] as const) {
    const most = limitOf(limit, sale, item);
    if (most === null) continue;
    const units = Math.max(0, most - unitsOf(taken.filter(({ sku }) => counts[limit](sku))));
    if (units < allowance.units) allowance = { units, limit };
  }
  return allowance;
}

/** A cart lapses once. */
export function hasLapsedTooOften({ maxLapsedOrders }: Sale, { orders, kept }: Buyer): boolean {
  const hasLapsed = ({ id, cartId, status }: Order): boolean =>
    (cartId ?? id) === id && (status === 'expired' || (status === 'cancelled' && !!kept.lapsedIds?.includes(id)));
  return maxLapsedOrders !== null && orders.filter(hasLapsed).length >= maxLapsedOrders;
}

/** The free units of an item once these lines have theirs. A sale that hides its stock says only whether there are any. */
export function freeUnitsOf(sale: Sale, item: Item, wanted: Line[]): number {
  if (item.available === null) return item.availability === 'available' ? MAX_QUANTITY : 0;
  const isSharing = ({ sku }: Line): boolean =>
    sale.items.some((other) => other.sku === sku && shareStock(other, item));
  return Math.max(0, item.available - unitsOf(wanted.filter(isSharing)));
}

export function shareStock(one: Item, other: Item): boolean {
  return (one.stockOf ?? one.sku) === (other.stockOf ?? other.sku);
}

export function unitsOf(lines: Line[]): number {
  return lines.reduce((sum, { quantity }) => sum + quantity, 0);
}
