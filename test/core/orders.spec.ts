import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  tally,
  times,
  unique,
  until,
  untilTime,
  useSharedShop,
} from '../support/index.js';
import { A_TIME, idsOf, items, UNKNOWN_ID } from './matchers.js';

const shop = useSharedShop();

const edit = (order: Resource, fields: object) => shop.admin.patch(`/v1/admin/orders/${order.id}`, fields);
const cancelForShop = (order: Resource) => shop.admin.post(`/v1/admin/orders/${order.id}/cancel`);

/** One after another and in different milliseconds, so that "newest" has one meaning. Gives the newest first. */
async function buyInTurn(purchases: [Resource, string, string?][]): Promise<Resource[]> {
  const orders: Resource[] = [];
  for (const [sale, buyerId, sku = sale.items[0].sku] of purchases) {
    orders.unshift(await shop.buy(sale, buyerId, { sku, on: shop.instance(orders.length) }));
    await untilTime(orders[0]!.createdAt, 2);
  }
  return orders;
}

describe('reading and listing orders', () => {
  it.concurrent('finds an order on any instance from the moment of its 201', async () => {
    await times(8, async (n) => {
      const sale = await shop.openSale();
      const order = await shop.buy(sale, undefined, { on: shop.instance(n) });
      const [buyer, elsewhere] = [shop.buyer(order.buyerId), { on: shop.instance(n + 1) }];

      const [read, listed] = await Promise.all([
        bodyOf(buyer.get(`/v1/orders/${order.id}`, elsewhere)),
        buyer.list(`/v1/orders?saleId=${sale.id}`, elsewhere),
      ]);

      expect([read, listed]).toEqual([order, [order]]);
      const cancelled = await bodyOf(shop.cancel(order));
      expect(await bodyOf(buyer.get(`/v1/orders/${order.id}`, elsewhere))).toEqual(cancelled);
    });
  });

  it.concurrent("treats another buyer's order as one that does not exist", async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);
    const mallory = shop.buyer('mallory');

    expect(outcomeOf(await mallory.get(`/v1/orders/${order.id}`))).toBe('not_found');
    expect(outcomeOf(await mallory.post(`/v1/orders/${order.id}/cancel`))).toBe('not_found');
    expect(await mallory.list(`/v1/orders?saleId=${sale.id}`)).toEqual([]);
    expect((await shop.readOrder(order)).status).toBe('pending_payment');
  });

  it.concurrent('answers 404 for an unknown or malformed id, and for other spellings of a real one', async () => {
    const order = await shop.buy(await shop.openSale());
    const ids = [
      UNKNOWN_ID,
      'abc',
      '0',
      '-1',
      '9'.repeat(19),
      '9'.repeat(40),
      '%00',
      ...['x', '.0', '%20', '%0A'].map((end) => order.id + end),
      `0${order.id}`,
    ];

    for (const id of ids) {
      const replies = await Promise.all([
        shop.buyer(order.buyerId).get(`/v1/orders/${id}`),
        shop.cancel({ ...order, id }),
        shop.admin.get(`/v1/admin/orders/${id}`),
        edit({ id }, { metadata: {} }),
        cancelForShop({ id }),
        shop.pay({ ...order, id }),
        shop.refund({ id }),
      ]);
      expect({ id, ...tally(replies) }).toEqual({ id, not_found: 7 });
    }
  });

  it.concurrent("pages a buyer's orders newest first, by sale and by status", async () => {
    const buyerId = unique('buyer');
    const [a, b] = (await times(2, () => shop.openSale({ limitPerBuyer: null }))) as [Resource, Resource];
    const orders = await buyInTurn([a, b, a, a, b].map((sale) => [sale, buyerId]));
    await shop.cancel(orders[1]!);
    const listed = async (query: string) => idsOf(await shop.buyer(buyerId).list(`/v1/orders?${query}`));
    const at = (...indexes: number[]) => indexes.map((index) => orders[index]!.id);

    expect(await listed(`saleId=${a.id}&limit=2`)).toEqual(at(1, 2, 4));
    expect(await listed(`saleId=${a.id}&status=pending_payment&limit=1`)).toEqual(at(2, 4));
    await Promise.all([a, b].map((sale) => shop.untilPersisted(sale)));
    expect(await listed('limit=2')).toEqual(at(0, 1, 2, 3, 4));
    expect(await listed('status=cancelled')).toEqual(at(1));
    expect(await listed('saleId=none')).toEqual([]);
    expect(await invalidFields(shop.buyer(buyerId).get('/v1/orders?buyerId=alice'))).toEqual(['buyerId']);
  });

  it.concurrent("filters the shop's list, with from inclusive and to exclusive", async () => {
    const sale = await shop.openSale({ limitPerBuyer: null, items: items(5, 5) });
    const orders = await buyInTurn([
      [sale, 'alice', 'A'],
      [sale, 'bob', 'B'],
      [sale, 'alice', 'B'],
      [sale, 'bob', 'A'],
    ]);
    await shop.pay(orders[2]!);
    await shop.untilPersisted(sale);
    const listed = async (query: string) => idsOf(await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}&${query}`));
    const at = (...indexes: number[]) => indexes.map((index) => orders[index]!.id);

    expect(await listed('limit=3')).toEqual(at(0, 1, 2, 3));
    expect(await listed('buyerId=alice')).toEqual(at(1, 3));
    expect(await listed('sku=A')).toEqual(at(0, 3));
    expect(await listed('status=paid')).toEqual(at(2));
    expect(await listed('sku=B&buyerId=bob&status=pending_payment')).toEqual([]);
    expect(await listed(`from=${orders[2]!.createdAt}&to=${orders[0]!.createdAt}`)).toEqual(at(1, 2));
    expect(await listed('from=1970-01-01T00:00:00Z&to=9999-01-01T00:00:00%2B08:00')).toEqual(at(0, 1, 2, 3));
  });

  it.concurrent('gives 100 by default, and neither skips nor repeats while orders arrive', async () => {
    const sale = await shop.openSale({ stock: 200 });
    const orders = await times(101, () => shop.buy(sale));
    await shop.untilPersisted(sale);
    const path = `/v1/admin/orders?saleId=${sale.id}`;

    const first = await bodyOf(shop.admin.get(path));
    await shop.buy(sale);
    await shop.untilPersisted(sale);
    const second = await bodyOf(shop.admin.get(`${path}&cursor=${encodeURIComponent(first.nextCursor)}`));

    expect([first.data.length, second.nextCursor]).toEqual([100, null]);
    expect(idsOf([...first.data, ...second.data]).sort()).toEqual(idsOf(orders).sort());
    expect((await bodyOf(shop.admin.get(`${path}&limit=1000`))).data).toHaveLength(102);
  });
});

describe('cancelling, changing and expiring an order', () => {
  it.concurrent('returns the units once, however often it is cancelled', async () => {
    const sale = await shop.openSale({ limitPerBuyer: 3 });
    const order = await shop.buy(sale, 'alice', { quantity: 3 });

    const replies = await times(6, (n) => shop.cancel(order, { on: shop.instance(n) }));

    expect(tally(replies)).toEqual({ 200: 6 });
    for (const { body } of replies)
      expect(body).toEqual({ ...order, status: 'cancelled', version: 2, updatedAt: A_TIME });
    expect(await shop.stock(sale)).toMatchObject({ available: 10, reserved: 0 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('cancels in a paused or ended sale', async () => {
    const sale = await shop.openSale();
    const [first, second] = await times(2, () => shop.buy(sale));

    await shop.control(sale, 'pause');
    expect((await shop.cancel(first!)).body.status).toBe('cancelled');
    await shop.control(sale, 'end');
    expect((await cancelForShop(second!)).body.status).toBe('cancelled');
  });

  it.concurrent('lets nobody cancel or change a paid or refunded order', async () => {
    const order = await shop.buy(await shop.openSale());
    const tryAll = () =>
      Promise.all([
        shop.cancel(order),
        cancelForShop(order),
        edit(order, { metadata: {} }),
        edit(order, { expiresAt: inSeconds(60) }),
      ]);

    const payment = await bodyOf(shop.pay(order));
    expect(tally(await tryAll())).toEqual({ invalid_state: 4 });
    await shop.refund(payment);
    expect(tally(await tryAll())).toEqual({ invalid_state: 4 });
  });

  it.concurrent('lets only the shop cancel a free order', async () => {
    const sale = await shop.openSale({ price: 0 });
    const order = await shop.buy(sale, 'alice');

    expect(outcomeOf(await shop.cancel(order))).toBe('invalid_state');
    expect((await cancelForShop(order)).body).toMatchObject({ status: 'cancelled', version: 2 });

    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 10, sold: 0 });
    expect(outcomeOf(await shop.tryBuy(sale, 'alice'))).toBe(201);
    await shop.expectBalanced(sale);
  });

  it.concurrent('leaves an expired order expired for its buyer, while the shop can cancel it for good', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);
    await shop.outlast(order);

    expect(await shop.cancel(order)).toMatchObject({ status: 200, body: { status: 'expired', version: 2 } });
    expect(outcomeOf(await edit(order, { expiresAt: shop.inSeconds(sale, 60) }))).toBe('invalid_state');
    expect(await cancelForShop(order)).toMatchObject({ status: 200, body: { status: 'cancelled', version: 3 } });

    expect((await shop.pay(order)).body).toMatchObject({ status: 'refund_due', reason: 'cancelled' });
    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 10 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('returns the units once when two cancels race the deadline', async () => {
    const sale = await shop.openSale({ stock: 20, paymentWindowSeconds: 1 });

    await times(20, async (n) => {
      const order = await shop.buy(sale);
      await untilTime(order.expiresAt, (n - 5) * 10);
      const replies = await times(2, (on) => shop.cancel(order, { on: shop.instance(on) }));
      expect(replies).toMatchObject([
        { status: 200, body: { version: 2 } },
        { status: 200, body: replies[0]!.body },
      ]);
    });

    expect(await shop.stock(sale)).toMatchObject({ total: 20, available: 20, reserved: 0 });
    await shop.expectBalanced(sale);
  });

  // Not concurrent, so that the crowds of the other tests hold up no expiry.
  it('expires each unpaid order unasked, never early and within a second', async () => {
    const sale = await shop.openSale({ paymentGraceSeconds: 0 });
    const firstMs = Date.parse(inSeconds(600));
    await times(9, async (n) => {
      const expiresAt = new Date(firstMs + n * 130).toISOString();
      await bodyOf(edit(await shop.buy(sale, `buyer-${n}`), { expiresAt }));
    });

    await shop.moveClockTo(new Date(firstMs).toISOString(), { plusSeconds: -1 });

    await until(
      async () =>
        (await shop.sql(`SELECT id FROM orders WHERE sale_id = ? AND status = 'expired'`, [sale.id])).length === 9,
    );

    const expired = await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
    const lateMs = expired.map((order) => Date.parse(order.updatedAt) - Date.parse(order.expiresAt));
    expect(Math.min(...lateMs)).toBeGreaterThanOrEqual(0);
    expect(Math.max(...lateMs)).toBeLessThan(1000);
    expect(await shop.buy(sale, 'buyer-0')).toMatchObject({ status: 'pending_payment' });
  });

  it.concurrent('expires more orders at once than one script call takes, also in a paused sale', async () => {
    const sale = await shop.openSale({ stock: 1200 });
    await times(40, async () => {
      for (let n = 0; n < 30; n++) await shop.buy(sale);
    });
    await shop.control(sale, 'pause');

    await shop.moveClockTo(inSeconds(1000));

    await eventually(async () => expect(await shop.stock(sale)).toMatchObject({ available: 1200, reserved: 0 }));
    await shop.expectBalanced(sale);
  });

  it.concurrent('moves a deadline later or sooner', async () => {
    const sale = await shop.openSale();
    const extended = await shop.buy(sale);
    const expiresAt = inSeconds(2000);
    expect(await bodyOf(edit(extended, { expiresAt }))).toEqual({
      ...extended,
      expiresAt,
      version: 2,
      updatedAt: A_TIME,
    });
    await shop.outlast(await shop.buy(sale));

    expect((await shop.readOrder(extended)).status).toBe('pending_payment');

    await shop.expire(extended);
    expect((await shop.readOrder(extended)).version).toBe(4);
    await shop.expectBalanced(sale);
  });

  it.concurrent('replaces metadata whole, and changes nothing else', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale, 'alice', { metadata: { a: '1', b: '2' } });

    const edited = await bodyOf(edit(order, { metadata: { c: '3' } }));

    expect(edited).toEqual({ ...order, metadata: { c: '3' }, version: 2, updatedAt: A_TIME });
    for (const bad of [
      { expiresAt: inSeconds(-1) },
      { expiresAt: '2127-01-01T00:00:00' },
      { expiresAt: null },
      { status: 'paid' },
    ]) {
      expect(await invalidFields(edit(order, bad))).toEqual(Object.keys(bad));
    }
    await shop.untilPersisted(sale);
    expect(await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`)).toEqual([edited]);
  });

  it.concurrent('stores any deadline that it accepts', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);

    for (const expiresAt of ['9999-12-31T23:59:59.999Z', '9999-12-31T23:59:59-23:59']) {
      expect([200, 400]).toContain((await edit(order, { expiresAt })).status);
      await shop.expectBalanced(sale);
    }
  });
});
