import { Webhook } from 'standardwebhooks';
import { actionsOf, hashOfSeed, inRankOrder, names, polygon, square } from '../fair/actions.js';
import { LocalServer } from '../integrate/local-server.js';
import { notify, PROVIDER_SETTINGS, stripe, tradeFor } from '../integrate/providers.js';
import { bodyOf, eventually, inSeconds, outcomeOf, type Resource, type Shop, SKU, until } from '../support/index.js';

/** Something that the release has stored. */
export interface Legacy {
  /** Read back with their stock, orders, payments, entries and events, and audited. */
  sales?: Resource[];
  /** What else must read back: an admin path, or a buyer and a path. */
  reads?: (string | [buyerId: string, path: string])[];
  /** Puts it to use after the upgrade. */
  carryOn: () => Promise<void>;
}

/** All but the last are made at once, through the release's API. Each must leave nothing that changes by itself. */
export type Legacies = Record<string, (shop: Shop) => Promise<Legacy>>;

export const LEGACY_SETTINGS = { ...PROVIDER_SETTINGS, WEBHOOK_ALLOW_PRIVATE: 'true' };

const ODD_TEXT = '双11 🎉 "a\\b" \'%';

/** What every release can store. */
export const LEGACIES: Legacies = {
  async 'an open sale with orders in every status'(shop) {
    const items = [
      { sku: SKU, price: 99900, stock: 10, limitPerBuyer: 2, metadata: { note: ODD_TEXT } },
      { sku: ODD_TEXT, price: 0, stock: 1 },
    ];
    const sale = await shop.openSale({ title: ODD_TEXT, items, limitPerBuyer: 3, metadata: { note: ODD_TEXT } });
    const { orders, payment } = await ordersInEveryStatus(shop, sale);
    const purchase = { key: 'first-try', quantity: 2, metadata: { note: `${ODD_TEXT}\t\n` } };
    const keyed = await shop.buy(sale, ODD_TEXT, purchase);
    const free = await shop.buy(sale, ODD_TEXT, { sku: ODD_TEXT });
    const adjustment = await bodyOf(shop.adjustStock(sale, 5, { key: 'recount' }));
    return {
      sales: [sale],
      reads: [...Object.values(orders), keyed, free].flatMap(readsOfOrder),
      async carryOn() {
        expect(await shop.buy(sale, ODD_TEXT, purchase)).toMatchObject(keyed);
        expect(await bodyOf(shop.adjustStock(sale, 5, { key: 'recount' }))).toMatchObject(adjustment);
        expect(await bodyOf(shop.pay(orders.paid, { reference: payment.reference }))).toMatchObject({ id: payment.id });
        expect(outcomeOf(await shop.tryBuy(sale, ODD_TEXT))).toBe('limit_reached');
        for (const order of [orders.pending_payment, orders.expired]) {
          expect(await bodyOf(shop.pay(order))).toMatchObject({ status: 'applied', order: { status: 'paid' } });
        }
        await bodyOf(shop.cancel(keyed));
        await bodyOf(shop.refund(payment, { restock: true }));
        expect(await shop.stock(sale)).toMatchObject({ total: 14, available: 12, reserved: 0, sold: 2 });
      },
    };
  },

  async 'a closed sale'(shop) {
    const sale = await shop.openSale({ latePaymentSeconds: 0 });
    const { orders, payment } = await ordersInEveryStatus(shop, sale);
    await bodyOf(shop.cancel(orders.pending_payment));
    await bodyOf(shop.control(sale, 'end'));
    await shop.untilSaleIs(sale, 'closed');
    await until(async () => (await shop.admin.list(`/v1/admin/events?saleId=${sale.id}&type=sale.closed`))[0]);
    return {
      sales: [sale],
      reads: Object.values(orders).flatMap(readsOfOrder),
      async carryOn() {
        expect(outcomeOf(await shop.tryBuy(sale))).toBe('ended');
        expect(await bodyOf(shop.pay(orders.expired))).toMatchObject({ status: 'refund_due', reason: 'late' });
        expect(await bodyOf(shop.refund(payment))).toMatchObject({ order: { status: 'refunded' } });
      },
    };
  },

  async 'orders that were refunded, with and without a restock'(shop) {
    const [open, closed] = [await shop.openSale(), await shop.openSale({ latePaymentSeconds: 0 })];
    const refunds: { order: Resource; payment: Resource; restock: boolean }[] = [];
    for (const sale of [open, closed]) {
      for (const restock of [true, false]) {
        const order = await shop.buy(sale);
        const payment = await bodyOf(shop.pay(order));
        await bodyOf(shop.refund(payment, { restock }));
        refunds.push({ order, payment, restock });
      }
    }
    await bodyOf(shop.control(closed, 'end'));
    await shop.untilSaleIs(closed, 'closed');
    await until(async () => (await shop.admin.list(`/v1/admin/events?saleId=${closed.id}&type=sale.closed`))[0]);
    return {
      sales: [open, closed],
      async carryOn() {
        for (const { order, payment, restock } of refunds) {
          expect(await shop.readOrder(order)).toMatchObject({
            returnedQuantity: 1,
            restockedQuantity: Number(restock),
          });
          await bodyOf(shop.refund(payment, { restock: true }));
        }
        for (const sale of [open, closed]) expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 10 });
      },
    };
  },

  async 'a paused sale'(shop) {
    const sale = await shop.openSale();
    await bodyOf(shop.control(sale, 'pause'));
    return {
      sales: [sale],
      async carryOn() {
        expect(outcomeOf(await shop.tryBuy(sale))).toBe('paused');
        await bodyOf(shop.control(sale, 'resume'));
        await shop.buy(sale);
      },
    };
  },

  async "a provider's payments"(shop) {
    const sale = await shop.openSale();
    const trades = [tradeFor(await shop.buy(sale)), tradeFor({ id: '12345', amount: 100, currency: 'CNY' })];
    const paths = trades.map(({ reference }) => `/v1/admin/payments?reference=${reference}`);
    const notifyOnce = async () => {
      for (const trade of trades) await bodyOf(notify(shop, stripe.paid(trade)));
      const payments = await Promise.all(paths.map((path) => shop.admin.list(path)));
      expect(payments).toMatchObject([[{ status: 'applied' }], [{ reason: 'unknown_order' }]]);
    };
    await notifyOnce();
    return { sales: [sale], reads: paths, carryOn: notifyOnce };
  },

  async 'a waitlist'(shop) {
    const { enterInTurn, withdraw, untilEntryIs, standings } = actionsOf(shop);
    const sale = await shop.openSale({ stock: 1, line: 'waitlist' });
    const buyerIds = names('waiting', 4);
    const first = await shop.buy(sale);
    await enterInTurn(sale, buyerIds);
    await bodyOf(withdraw(sale, buyerIds[1]!));
    await bodyOf(shop.cancel(first));
    const { orderId } = await untilEntryIs(sale, buyerIds[0]!, 'ordered');
    return {
      sales: [sale],
      reads: buyerIds.map((buyerId) => [buyerId, `/v1/sales/${sale.id}/entry`]),
      async carryOn() {
        await bodyOf(shop.cancel({ id: orderId, buyerId: buyerIds[0] }));
        await untilEntryIs(sale, buyerIds[2]!, 'ordered');
        expect(await standings(sale, buyerIds.slice(1))).toEqual(['withdrawn', 'ordered', 1]);
      },
    };
  },

  async 'a draw that is yet to be held'(shop) {
    const { enterInTurn, edit, untilEntryIs } = actionsOf(shop);
    const sale = await shop.openSale({ stock: 1, line: 'draw', startsAt: inSeconds(1800) });
    const buyerIds = names('entrant', 5);
    const entries = await enterInTurn(sale, buyerIds);
    const readDraw = () => bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}/draw`));
    const { seedHash } = await readDraw();
    return {
      sales: [sale],
      async carryOn() {
        await edit(sale, { startsAt: inSeconds(0) });
        const seed = await until(async () => (await readDraw()).seed);
        expect(hashOfSeed(seed)).toBe(seedHash);
        await untilEntryIs(sale, inRankOrder(seed, SKU, entries)[0]!, 'ordered');
      },
    };
  },

  async 'a draw that has been held'(shop) {
    const { enterInTurn, edit, untilEntryIs } = actionsOf(shop);
    const sale = await shop.openSale({ stock: 1, line: 'draw', startsAt: inSeconds(1800) });
    const entries = await enterInTurn(sale, names('drawn', 3));
    await edit(sale, { startsAt: inSeconds(0) });
    const seed = await until(async () => (await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}/draw`))).seed);
    const [winner, second] = inRankOrder(seed, SKU, entries);
    await untilEntryIs(sale, winner!, 'ordered');
    return {
      sales: [sale],
      reads: [[winner!, `/v1/sales/${sale.id}/draw`]],
      async carryOn() {
        const check = await shop.cli(['verify-draw', `${shop.url}/v1/sales/${sale.id}`, second!]);
        expect(check).toMatchObject({ code: 0, stdout: expect.stringContaining('place 2 of 3') });
      },
    };
  },

  async 'a follower and an inbox'(shop) {
    const { follow, announce, untilInboxHas } = actionsOf(shop);
    const sale = await shop.openSale({ startsAt: inSeconds(1800) });
    await bodyOf(follow(sale, 'follower'));
    await bodyOf(announce(sale, ODD_TEXT));
    await untilInboxHas('follower', 1);
    return {
      sales: [sale],
      reads: [['follower', '/v1/inbox']],
      async carryOn() {
        await bodyOf(announce(sale, 'Soon'));
        expect((await untilInboxHas('follower', 2)).map(({ data }) => data.text)).toEqual([ODD_TEXT, 'Soon']);
      },
    };
  },

  async 'admin keys'(shop) {
    const newKey = (role: string) => bodyOf(shop.admin.post('/v1/admin/keys', { name: ODD_TEXT, role }));
    const [viewer, revoked] = [await newKey('viewer'), await newKey('operator')];
    await bodyOf(shop.admin.delete(`/v1/admin/keys/${revoked.id}`));
    return {
      reads: ['/v1/admin/keys'],
      async carryOn() {
        expect(outcomeOf(await shop.withToken(viewer.token).get('/v1/admin/sales'))).toBe(200);
        expect(outcomeOf(await shop.withToken(viewer.token).put('/v1/admin/bans/alice'))).toBe('forbidden');
        expect(outcomeOf(await shop.withToken(revoked.token).get('/v1/admin/sales'))).toBe('unauthorized');
      },
    };
  },

  async 'a ban'(shop) {
    const { ban, liftBan } = actionsOf(shop);
    const sale = await shop.openSale();
    await bodyOf(ban('黄牛', { reason: ODD_TEXT }));
    return {
      reads: ['/v1/admin/bans'],
      async carryOn() {
        expect(outcomeOf(await shop.tryBuy(sale, '黄牛'))).toBe('banned');
        await bodyOf(liftBan('黄牛'));
        await until(() => shop.buy(sale, '黄牛'));
      },
    };
  },

  async 'a region'(shop) {
    await bodyOf(actionsOf(shop).putRegion('city', polygon(square(121, 31, 1))));
    const sale = await shop.openSale({ regionIds: ['city'] });
    return {
      sales: [sale],
      reads: ['/v1/admin/regions', '/v1/admin/regions/city'],
      async carryOn() {
        const buyAt = async (lat: number) =>
          outcomeOf(await shop.tryBuy(sale, undefined, { location: { lat, lng: 121.5 } }));
        expect([await buyAt(31.5), await buyAt(40)]).toEqual([201, 'outside_region']);
        expect(outcomeOf(await shop.admin.delete('/v1/admin/regions/city'))).toBe('invalid_state');
      },
    };
  },

  // Last, so that it hears nothing of the others.
  async 'a webhook'(shop) {
    const receiver = await LocalServer.start();
    const webhook = await bodyOf(
      shop.admin.post('/v1/admin/webhooks', { url: receiver.url, types: ['order.refunded'] }),
    );
    const log = `/v1/admin/webhooks/${webhook.id}/deliveries`;
    const sale = await shop.openSale();
    const refundAndHear = async () => {
      const order = await shop.buy(sale);
      await bodyOf(shop.refund(await bodyOf(shop.pay(order))));
      const { body, headers } = await until(() => receiver.received.find(({ body }) => body.includes(order.id)));
      expect(new Webhook(webhook.secret).verify(body, headers as any)).toMatchObject({ data: { status: 'refunded' } });
    };
    await refundAndHear();
    await eventually(async () => expect(await shop.admin.list(log)).toMatchObject([{ status: 'delivered' }]));
    return { sales: [sale], reads: ['/v1/admin/webhooks', log], carryOn: refundAndHear };
  },
};

/** With payments that are applied, refunded and due for a refund. Gives the applied one. */
async function ordersInEveryStatus(shop: Shop, sale: Resource) {
  const buy = () => shop.buy(sale);
  const orders = {
    pending_payment: await buy(),
    paid: await buy(),
    cancelled: await buy(),
    expired: await buy(),
    refunded: await buy(),
  };
  const payment = await bodyOf(shop.pay(orders.paid));
  await bodyOf(shop.cancel(orders.cancelled));
  await bodyOf(shop.pay(orders.cancelled));
  await shop.expire(orders.expired);
  await bodyOf(shop.refund(await bodyOf(shop.pay(orders.refunded))));
  for (const [status, order] of Object.entries(orders)) expect(await shop.readOrder(order)).toMatchObject({ status });
  return { orders, payment };
}

function readsOfOrder({ id, buyerId, saleId }: Resource): NonNullable<Legacy['reads']> {
  return [`/v1/admin/orders/${id}`, [buyerId, `/v1/orders/${id}`], [buyerId, `/v1/orders?saleId=${saleId}`]];
}
