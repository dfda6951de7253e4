import { BuyerClient } from '../../src/client/index.js';
import { bodyOf, type RequestOptions, type Resource, type Shop, signToken, until } from '../support/index.js';

/** What buyers and the operator do with a room. */
export function roomOf(shop: Shop) {
  const room = {
    /** A live sale with a room. Other fields go into the sale. */
    open: ({ admitPerSecond = 100, passSeconds, opensAt, ...fields }: Record<string, unknown> = {}) =>
      shop.openSale({ stock: 1000, room: { admitPerSecond, passSeconds, opensAt }, ...fields }),
    edit: (sale: Resource, rules: object | null) =>
      bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { room: rules })),
    read: (sale: Resource, options?: RequestOptions) =>
      bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}/room`, options)),
    figures: (sale: Resource) => bodyOf(shop.admin.get(`/v1/admin/sales/${sale.id}/room`)),
    untilShown: (sale: Resource, isDue: (shown: any) => boolean, options?: RequestOptions) =>
      until(async () => {
        const shown = await room.read(sale, options);
        return isDue(shown) && shown;
      }),
    tryJoin: (sale: Resource, buyerId: string, { on, claims, ...body }: Record<string, any> = {}) =>
      shop.buyer(buyerId, claims).post(`/v1/sales/${sale.id}/room/tickets`, body, { on }),
    join: (sale: Resource, buyerId: string, options?: object) => bodyOf(room.tryJoin(sale, buyerId, options)),
    tryPass: (sale: Resource, buyerId: string, ticket: string, options?: RequestOptions) =>
      shop.buyer(buyerId).post(`/v1/sales/${sale.id}/room/passes`, { ticket }, options),
    untilPass: (sale: Resource, { buyerId, ticket }: any, options?: RequestOptions) =>
      until(() => bodyOf(room.tryPass(sale, buyerId, ticket, options))),
    /** Joins and waits. */
    enter: async (sale: Resource, buyerId: string) => {
      const ticket = await room.join(sale, buyerId);
      return { ...ticket, ...(await room.untilPass(sale, ticket)) };
    },
    client: (buyerId: string, baseUrl = shop.url) => new BuyerClient({ baseUrl, token: signToken({ sub: buyerId }) }),
  };
  return room;
}
