import { createHash, createHmac } from 'node:crypto';
import { bodyOf, type RequestOptions, type Resource, type Shop, until } from '../support/index.js';

type With = RequestOptions & Record<string, unknown>;

export interface Entrant {
  buyerId: string;
  /** An entry from before 0.2.0 has none. */
  salt?: string | null;
}

/** What buyers and operators do with lines, bans, regions and inboxes. */
export function actionsOf(shop: Shop) {
  const entryPath = (sale: Resource) => `/v1/sales/${sale.id}/entry`;
  const banPath = (buyerId: string) => `/v1/admin/bans/${encodeURIComponent(buyerId)}`;
  const tryEnter = (sale: Resource, buyerId: string, { on, ...body }: With = {}) =>
    shop.buyer(buyerId).post(entryPath(sale), { sku: sale.items[0].sku, ...body }, { on });
  const enter = (sale: Resource, buyerId: string, options?: With) => bodyOf(tryEnter(sale, buyerId, options));
  const entryOf = (sale: Resource, buyerId: string) => bodyOf(shop.buyer(buyerId).get(entryPath(sale)));
  const inboxOf = (buyerId: string) => shop.buyer(buyerId).list('/v1/inbox');

  return {
    tryEnter,
    enter,
    entryOf,
    inboxOf,
    enterInTurn: async (sale: Resource, buyerIds: string[]) => {
      const entries: Entrant[] = [];
      for (const buyerId of buyerIds) entries.push(await enter(sale, buyerId));
      return entries;
    },
    withdraw: (sale: Resource, buyerId: string) => shop.buyer(buyerId).delete(entryPath(sale)),
    untilEntryIs: (sale: Resource, buyerId: string, state: string) =>
      until(async () => {
        const entry = await entryOf(sale, buyerId);
        expect(entry.state).toBe(state);
        return entry;
      }),
    /** Each buyer's position if they wait, and else their entry's state. */
    standings: (sale: Resource, buyerIds: string[]) =>
      Promise.all(buyerIds.map((buyerId) => entryOf(sale, buyerId).then(({ position, state }) => position ?? state))),
    /** The buyers to whom the line gave an order, in the order of the event feed. */
    served: async (sale: Resource): Promise<string[]> => {
      await shop.untilPersisted(sale);
      const rows = await shop.sql('SELECT buyer_id FROM orders WHERE sale_id = ? AND from_line', [sale.id]);
      const fromLine = new Set(rows.map((row: any) => row.buyer_id));
      const events = await shop.admin.list(`/v1/admin/events?saleId=${sale.id}&type=order.created&limit=1000`);
      return events.map(({ data }) => data.buyerId).filter((buyerId) => fromLine.has(buyerId));
    },
    edit: (sale: Resource, fields: object) => bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, fields)),
    ban: (buyerId: string, body?: object) => shop.admin.put(banPath(buyerId), body),
    liftBan: (buyerId: string) => shop.admin.delete(banPath(buyerId)),
    putRegion: (id: string, geojson: unknown) => shop.admin.put(`/v1/admin/regions/${id}`, geojson),
    follow: (sale: Resource, buyerId: string) => shop.buyer(buyerId).put(`/v1/sales/${sale.id}/follow`),
    unfollow: (sale: Resource, buyerId: string) => shop.buyer(buyerId).delete(`/v1/sales/${sale.id}/follow`),
    announce: (sale: Resource, text: unknown, options?: RequestOptions) =>
      shop.admin.post(`/v1/admin/sales/${sale.id}/announcements`, { text }, options),
    /** Waits until the inbox holds so many messages, and gives them oldest first. */
    untilInboxHas: (buyerId: string, count: number) =>
      until(async () => {
        const messages = await inboxOf(buyerId);
        expect(messages).toHaveLength(count);
        return messages.reverse();
      }),
  };
}

export function names(prefix: string, count: number): string[] {
  return Array.from({ length: count }, (_, at) => `${prefix}-${at}`);
}

export function square(west: number, south: number, side: number): number[][] {
  const [east, north] = [west + side, south + side];
  return [
    [west, south],
    [east, south],
    [east, north],
    [west, north],
    [west, south],
  ];
}

export function polygon(...rings: unknown[]) {
  return { type: 'Polygon', coordinates: rings };
}

// Written from the documentation, so that the service's own functions are not their only witness.

export function hashOfSeed(seed: string): string {
  return createHash('sha256').update(seed, 'hex').digest('hex');
}

export function rankUnder(seed: string, sku: string, { buyerId, salt }: Entrant): string {
  const hmac = createHmac('sha256', Buffer.from(seed, 'hex')).update(sku).update('\n').update(buyerId);
  return (salt ? hmac.update('\n').update(salt) : hmac).digest('hex');
}

/** The buyers' ids. */
export function inRankOrder(seed: string, sku: string, entries: Entrant[]): string[] {
  const ranked = entries.toSorted((a, b) => (rankUnder(seed, sku, a) < rankUnder(seed, sku, b) ? -1 : 1));
  return ranked.map(({ buyerId }) => buyerId);
}
