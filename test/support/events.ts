import type { Resource, Shop } from './shop.js';

/** Those that a webhook gets unless it names its types. The others include a sale's start, which comes in its own time. */
export function ofDefaultTypes<Event extends Resource>(events: Event[]): Event[] {
  return events.filter(({ type }) => !['stock.moved', 'sale.started', 'entry.lost'].includes(type));
}

/** A sale's events of those types. */
export async function saleEvents(shop: Shop, sale: Resource): Promise<any[]> {
  return ofDefaultTypes(await shop.admin.list(`/v1/admin/events?saleId=${sale.id}&limit=1000`));
}

/** A real sale's moves of stock, each as its cause, SKU, delta and reason. */
export async function stockMoves(shop: Shop, sale: Resource): Promise<string[]> {
  const events = await shop.admin.list(`/v1/admin/events?saleId=${sale.id}&type=stock.moved&limit=1000`);
  return events.map(({ data }) => [data.cause, data.sku, data.delta, data.reason].join(' ').trim());
}
