import { AdminClient, BuyerClient } from '../../src/client/index.js';
import { idsOf, REPLAYED } from '../core/matchers.js';
import { saleEvents } from '../support/events.js';
import {
  ADMIN_TOKEN,
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  signToken,
  tally,
  times,
  useSharedShop,
} from '../support/index.js';

const shop = useSharedShop();

const ITEMS = [
  { sku: 'PHONE', price: 99900, stock: 5 },
  { sku: 'CASE', price: 1000, stock: 5 },
  { sku: 'GIFT', price: 0, stock: 5 },
  { sku: 'GONE', price: 1, stock: 0 },
];

const openSale = (fields?: object) => shop.openSale({ carts: true, limitPerBuyer: 10, items: ITEMS, ...fields });
const readCart = ({ id }: Resource) => bodyOf(shop.admin.get(`/v1/admin/carts/${id}`));
const statusesOf = async (cart: Resource) => (await readCart(cart)).orders.map(({ status }: any) => status);

describe('buying a cart', () => {
  it.concurrent("makes an ordinary order of each item, in the request's order", async () => {
    const sale = await openSale();

    const reply = await shop.tryBuyCart(
      sale,
      'alice',
      { CASE: 2, PHONE: 1, GIFT: 1 },
      { metadata: { a: '\t"' }, expectedAmount: 101900 },
    );

    const cart = reply.body;
    const shared = {
      cartId: cart.id,
      cartAmount: 101900,
      status: 'pending_payment',
      expiresAt: cart.expiresAt,
      metadata: { a: '\t"' },
    };
    expect(cart).toMatchObject({ saleId: sale.id, buyerId: 'alice', amount: 101900, currency: 'CNY' });
    expect(cart.orders).toMatchObject([
      { ...shared, id: cart.id, sku: 'CASE', amount: 2000 },
      { ...shared, sku: 'PHONE' },
      { ...shared, sku: 'GIFT' },
    ]);
    expect(await bodyOf(shop.buyer('alice').get(reply.headers.location!, { on: shop.instance(1) }))).toEqual(cart);
    expect(outcomeOf(await shop.buyer('bob').get(`/v1/carts/${cart.id}`))).toBe('not_found');
    expect(outcomeOf(await shop.buyer('alice').get(`/v1/carts/${cart.orders[1].id}`))).toBe('not_found');
    await shop.rebuild(sale);
    expect(await readCart(cart)).toEqual(cart);
    expect(await shop.admin.list(`/v1/admin/orders?cartId=${cart.id}`)).toEqual(cart.orders.toReversed());
    expect((await saleEvents(shop, sale)).map(({ data }) => data)).toEqual(cart.orders);
    await shop.expectBalanced(sale);
  });

  it.concurrent.each<[Record<string, number>, object]>([
    [
      { PHONE: 1, GONE: 1 },
      { code: 'sold_out', sku: 'GONE' },
    ],
    [
      { PHONE: 6, GONE: 1 },
      { code: 'sold_out', sku: 'GONE' },
    ],
    [
      { PHONE: 1, CASE: 6 },
      { code: 'insufficient_stock', sku: 'CASE', available: 5 },
    ],
    [
      { PHONE: 3, TWIN: 3 },
      { code: 'insufficient_stock', sku: 'TWIN', available: 5 },
    ],
    [
      { PHONE: 5, CASE: 5, GONE: 1 },
      { code: 'limit_reached', limit: 'sale', sku: 'GONE' },
    ],
    [
      { PHONE: 1, NONE: 1 },
      { code: 'not_found', sku: 'NONE' },
    ],
    [
      { PHONE: 1, LATER: 1 },
      { code: 'not_started', sku: 'LATER' },
    ],
  ])('makes no order of %j, and names the item', async (wanted, refusal) => {
    const more = [
      { sku: 'TWIN', price: 1, stockOf: 'PHONE' },
      { sku: 'LATER', price: 1, stock: 1, startsAt: inSeconds(600) },
    ];
    const sale = await openSale({ items: [...ITEMS, ...more] });
    await shop.cancel(await shop.buy(sale, 'known', { sku: 'CASE' }));

    // A buyer with an order and a key is answered by Redis, and the other from memory where that can be done.
    for (const buyerId of ['known', 'new'])
      expect((await shop.tryBuyCart(sale, buyerId, wanted, { key: 'k' })).body).toMatchObject(refusal);

    expect(await shop.stock(sale, 'PHONE')).toMatchObject({ available: 5 });
  });

  it.concurrent('is refused where the sale takes none, and with a SKU twice', async () => {
    const [plain, sale] = await Promise.all([shop.openSale({ items: ITEMS }), openSale()]);

    for (const key of ['k', undefined])
      expect(outcomeOf(await shop.tryBuyCart(plain, 'alice', { PHONE: 1 }, { key }))).toBe('invalid_state');
    const twice = { items: [{ sku: 'CASE' }, { sku: 'CASE' }] };
    expect(await invalidFields(shop.buyer('alice').post(`/v1/sales/${sale.id}/carts`, twice))).toEqual([
      'items[1].sku',
    ]);
  });

  it.concurrent('happens once for a key, which it shares with purchases, also after a rebuild', async () => {
    const sale = await openSale();
    await shop.buy(sale, 'alice', { sku: 'CASE', key: 'order' });

    const replies = await times(10, (n) =>
      shop.tryBuyCart(sale, 'alice', { PHONE: 5, CASE: 1 }, { key: 'cart', on: shop.instance(n) }),
    );
    await shop.rebuild(sale);

    expect(new Set(replies.map(({ body }) => JSON.stringify(body))).size).toBe(1);
    const again = await shop.tryBuyCart(sale, 'alice', { PHONE: 5, CASE: 1 }, { key: 'cart' });
    expect(again).toMatchObject({ status: 201, headers: REPLAYED, body: replies[0]!.body });
    const misused = [
      await shop.tryBuyCart(sale, 'alice', { PHONE: 5, CASE: 2 }, { key: 'cart' }),
      await shop.tryBuy(sale, 'alice', { sku: 'PHONE', quantity: 5, key: 'cart' }),
      await shop.tryBuyCart(sale, 'alice', { CASE: 1 }, { key: 'order' }),
    ];
    expect(tally(misused)).toEqual({ idempotency_conflict: 3 });
  });

  it.concurrent('works for the largest carts in a rush, and for amounts of sixteen digits', async () => {
    const items = Array.from({ length: 20 }, (_, at) => ({
      sku: `S${at}`,
      price: at === 0 ? 99_999_999_999 : 1,
      stock: 80_000,
    }));
    const sale = await openSale({ items, limitPerBuyer: null });
    const wanted = Object.fromEntries(items.map(({ sku }) => [sku, 1]));

    expect(tally(await times(300, (n) => shop.tryBuyCart(sale, `buyer-${n}`, wanted)))).toEqual({ 201: 300 });
    const amount = 999_999_999_990_001;
    expect(await shop.buyCart(sale, 'rich', { S0: 10_000, S1: 1 }, { expectedAmount: amount })).toMatchObject({
      amount,
    });
    await shop.expectBalanced(sale);
  });

  it.concurrent('works through the typed client, for a buyer and for the shop', async () => {
    const sale = await openSale();
    const buyer = new BuyerClient({ baseUrl: shop.url, token: signToken({ sub: 'alice' }) });
    const admin = new AdminClient({ baseUrl: shop.url, token: ADMIN_TOKEN });
    const items = [{ sku: 'PHONE' }, { sku: 'CASE' }];

    const [own, given]: any[] = [
      await buyer.buyCart(sale.id, { items }),
      await admin.buyCart(sale.id, { items, buyerId: 'alice' }),
    ];

    expect(await admin.getCart(own.data.id)).toMatchObject({ data: own.data });
    expect(await buyer.getCart(given.data.id)).toMatchObject({ data: { amount: 100900 } });
  });
});

describe("a cart's orders", () => {
  it.concurrent('are cancelled together, and lapse once', async () => {
    const sale = await openSale({ maxLapsedOrders: 2 });
    const cart = await shop.buyCart(sale, 'alice', { PHONE: 1, CASE: 1, GIFT: 1 });

    await bodyOf(shop.cancel(cart.orders[2]));

    expect(await statusesOf(cart)).toEqual(['cancelled', 'cancelled', 'cancelled']);
    const second = await shop.buyCart(sale, 'alice', { PHONE: 1, CASE: 1 });
    await shop.expire(second.orders[1]);
    expect(await statusesOf(second)).toEqual(['expired', 'expired']);
    expect((await shop.tryBuy(sale, 'alice')).body).toMatchObject({ limit: 'lapsed', orderIds: [second.id, cart.id] });
    await bodyOf(shop.admin.post(`/v1/admin/orders/${second.orders[1].id}/cancel`, { reason: 'Too late' }));
    expect((await readCart(second)).orders).toMatchObject(
      Array(2).fill({ status: 'cancelled', cancelReason: 'Too late' }),
    );
    await shop.expectBalanced(sale);
  });

  it.concurrent('share a deadline and a checkout adjustment, but not an edit of metadata', async () => {
    const cart = await shop.buyCart(await openSale(), 'alice', { PHONE: 1, CASE: 1 });
    const patch = (body: object) => shop.admin.patch(`/v1/admin/orders/${cart.orders[1].id}`, body);
    const shared = { expiresAt: inSeconds(1200), checkoutAdjustment: -5000 };

    await bodyOf(patch({ ...shared, metadata: { note: 'x' } }));

    expect((await readCart(cart)).orders).toMatchObject([
      { ...shared, version: 2 },
      { ...shared, metadata: { note: 'x' } },
    ]);
    expect((await readCart(cart)).orders[0].metadata).toEqual({});
    expect(await invalidFields(patch({ checkoutAdjustment: -100901 }))).toEqual(['checkoutAdjustment']);
  });

  it.concurrent('are never split by a batch of expiries', async () => {
    const items = Array.from({ length: 7 }, (_, at) => ({ sku: `S${at}`, price: 1, stock: 1000 }));
    const sale = await openSale({ items });
    await times(200, (n) => shop.buyCart(sale, `buyer-${n}`, Object.fromEntries(items.map(({ sku }) => [sku, 1]))));

    await shop.moveClockTo(inSeconds(1000));
    await eventually(async () => expect(await shop.stock(sale)).toMatchObject({ available: 1000 }));

    await shop.expectBalanced(sale);
    const fates = await shop.sql('SELECT DISTINCT cart_id, expired_at FROM orders WHERE sale_id = ?', [sale.id]);
    expect(fates).toHaveLength(200);
  });

  it.concurrent(
    'list their one payment, after which the shop can cancel a free one alone, and can be read when closed',
    async () => {
      const sale = await openSale({ latePaymentSeconds: 0 });
      const cart = await shop.buyCart(sale, 'alice', { PHONE: 1, GIFT: 1 });
      const payment = await bodyOf(shop.pay(cart.orders[1], { amount: cart.amount }));

      await bodyOf(shop.admin.post(`/v1/admin/orders/${cart.orders[1].id}/cancel`));

      await shop.expectBalanced(sale);
      await shop.control(sale, 'end');
      for (const isClosed of [false, true]) {
        if (isClosed) await shop.untilSaleIs(sale, 'closed');
        expect(await statusesOf(cart)).toEqual(['paid', 'cancelled']);
        for (const order of cart.orders) expect(idsOf((await shop.readOrder(order)).payments)).toEqual([payment.id]);
      }
    },
  );

  it.concurrent('are paid from the start if all are free', async () => {
    expect(await statusesOf(await shop.buyCart(await openSale(), 'alice', { GIFT: 2 }))).toEqual(['paid']);
  });

  it.concurrent('are named by the audit if they have come apart', async () => {
    const sale = await openSale();
    const cart = await shop.buyCart(sale, 'alice', { PHONE: 1, CASE: 1 });
    await shop.untilPersisted(sale);

    await shop.sql("UPDATE orders SET status = 'expired' WHERE id = ?", [cart.orders[1].id]);

    expect((await shop.audit(sale)).findings).toContainEqual({
      code: 'cart_split',
      detail: expect.stringContaining(cart.id),
    });
  });
});
