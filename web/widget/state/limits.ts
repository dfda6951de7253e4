import type { Item, Order, Sale } from '../../../src/client/index.js';

const MAX_QUANTITY = 10_000;

export type Limit = 'sale' | 'group' | 'item';
type Units = Pick<Order, 'sku' | 'quantity'>;

export function holdsUnits({ status }: Order): boolean {
  return status === 'pending_payment' || status === 'paid';
}

export function limitOf(limit: Limit, sale: Sale, item: Item): number | null {
  if (limit === 'group') return sale.groups.find(({ id }) => id === item.group)?.limitPerBuyer ?? null;
  return (limit === 'sale' ? sale : item).limitPerBuyer;
}

/** How many more of an item a buyer with these units may take, and the narrowest limit that says so. The service has the last word. */
export function allowanceOf(sale: Sale, item: Item, taken: Units[]): { units: number; limit?: Limit } {
  const counts: Record<Limit, (sku: string) => boolean> = {
    item: (sku) => sku === item.sku,
    group: (sku) => sale.items.some((other) => other.sku === sku && other.group === item.group),
    sale: () => true,
  };
  let allowance: { units: number; limit?: Limit } = { units: MAX_QUANTITY };
  for (const limit of ['item', 'group', 'sale'] as const) {
    const most = limitOf(limit, sale, item);
    if (most === null) continue;
    const used = taken.reduce((sum, { sku, quantity }) => sum + (counts[limit](sku) ? quantity : 0), 0);
    const units = Math.max(0, most - used);
    if (units < allowance.units) allowance = { units, limit };
  }
  return allowance;
}
