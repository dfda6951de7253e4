import {
  bodyOf,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  SKU,
  tally,
  times,
  unique,
  until,
  untilTime,
  useSharedShop,
} from '../support/index.js';
import { A_TIME, AN_ID, idsOf, items, REPLAYED } from './matchers.js';

const shop = useSharedShop();

const buyFor = (sale: Resource, body: object, key?: string) =>
  shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, { sku: SKU, ...body }, { key });

describe('a purchase', () => {
  it.concurrent('holds the units and answers with the order', async () => {
    const sale = await shop.openSale({ limitPerBuyer: 3 });

    const reply = await shop.tryBuy(sale, 'alice', { quantity: 3, metadata: { size: 'L' } });

    expect(reply.status).toBe(201);
    expect(reply.headers.location).toBe(`/v1/orders/${reply.body.id}`);
    expect(reply.headers).not.toHaveProperty('idempotent-replayed');
    expect(reply.body).toEqual({
      id: AN_ID,
      saleId: sale.id,
      test: false,
      buyerId: 'alice',
      sku: SKU,
      quantity: 3,
      unitPrice: 99900,
      amount: 299700,
      currency: 'CNY',
      status: 'pending_payment',
      version: 1,
      metadata: { size: 'L' },
      createdAt: A_TIME,
      expiresAt: new Date(Date.parse(reply.body.createdAt) + 900_000).toISOString(),
      updatedAt: reply.body.createdAt,
      cancelReason: null,
      cartId: null,
      cartAmount: null,
      checkoutAdjustment: 0,
      returnedQuantity: 0,
      restockedQuantity: 0,
      checkoutReference: null,
    });
    expect((await shop.buyer('alice').get(reply.headers.location!, { on: shop.instance(1) })).body).toEqual(reply.body);
    expect(await shop.stock(sale)).toMatchObject({ sku: SKU, total: 10, available: 7, reserved: 3, sold: 0 });
  });

  it.concurrent('is paid from the start when it costs nothing, and never expires', async () => {
    const sale = await shop.openSale({
      items: [
        { sku: 'FREE', price: 0, stock: 1 },
        { sku: 'PRICED', price: 1, stock: 1 },
      ],
    });

    const order = await shop.buy(sale);
    await shop.outlast(await shop.buy(sale, undefined, { sku: 'PRICED' }));

    expect(order).toMatchObject({ amount: 0, status: 'paid', version: 1 });
    expect(await shop.readOrder(order)).toMatchObject({ ...order, payments: [] });
    expect((await shop.tryBuy(sale)).body).toMatchObject({ code: 'sold_out', mayReturn: false });
    await shop.expectBalanced(sale);
  });

  it.concurrent("can be made by the shop's server, under the same limit", async () => {
    const sale = await shop.openSale();

    const reply = await buyFor(sale, { buyerId: 'alice' });

    expect(reply).toMatchObject({ status: 201, body: { buyerId: 'alice', quantity: 1 } });
    expect(reply.headers.location).toMatch(new RegExp(`/orders/${reply.body.id}$`));
    expect(outcomeOf(await shop.tryBuy(sale, 'alice'))).toBe('limit_reached');
    for (const buyerId of [undefined, '', 'x'.repeat(129), 'a\n', 'a\u007f', 'a\ud800', 7]) {
      expect(await invalidFields(buyFor(sale, { buyerId }))).toEqual(['buyerId']);
    }
    expect(await invalidFields(shop.tryBuy(sale, 'bob', { buyerId: 'carol' }))).toEqual(['buyerId']);
  });

  it.concurrent('gives the last unit to one of 200 buyers on two instances', async () => {
    const sale = await shop.openSale({ stock: 1 });

    const replies = await times(200, (n) => shop.tryBuy(sale, `buyer-${n}`, { on: shop.instance(n) }));

    expect(tally(replies)).toEqual({ 201: 1, sold_out: 199 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('moves no stock for a buyer at the limit, nor before the start or after the end', async () => {
    const live = await shop.openSale();
    const early = await shop.openSale({ startsAt: inSeconds(600) });
    const late = await shop.openSale({ startsAt: inSeconds(-60), endsAt: inSeconds(-1) });
    await shop.buy(live, 'alice');

    expect(tally(await times(100, () => shop.tryBuy(live, 'alice')))).toEqual({ limit_reached: 100 });
    expect(tally(await times(20, () => shop.tryBuy(early)))).toEqual({ not_started: 20 });
    expect(tally(await times(20, () => shop.tryBuy(late)))).toEqual({ ended: 20 });
    expect(await Promise.all([live, early, late].map((sale) => shop.stock(sale)))).toMatchObject([
      { available: 9 },
      { available: 10 },
      { available: 10 },
    ]);
  });

  it.concurrent.each([-1, 0, 1.5, '2', 1e21, null, 10001, true, [1]].map((value) => [value]))(
    'refuses a quantity of %j',
    async (quantity) => {
      const sale = await shop.openSale({ limitPerBuyer: null });

      expect(await invalidFields(shop.tryBuy(sale, 'alice', { quantity }))).toEqual(['quantity']);
      expect(await shop.stock(sale)).toMatchObject({ available: 10, reserved: 0 });
    },
  );

  it.concurrent('gives two units in all to 50 requests of one buyer over SKUs and instances', async () => {
    const sale = await shop.openSale({ limitPerBuyer: 2, items: items(50, 50, 50) });

    const replies = await times(50, (n) =>
      shop.tryBuy(sale, 'alice', { sku: 'ABC'[n % 3], key: `k${n}`, on: shop.instance(n) }),
    );

    expect(tally(replies)).toEqual({ 201: 2, limit_reached: 48 });
    const won = idsOf(replies.filter(({ status }) => status === 201).map(({ body }) => body));
    expect((await shop.tryBuy(sale, 'alice')).body.orderIds.sort()).toEqual(won.sort());
    await shop.expectBalanced(sale);
  });

  it.concurrent('refuses three when two are left, and sells the two to the next buyer', async () => {
    const sale = await shop.openSale({ stock: 2, limitPerBuyer: 3 });

    expect((await shop.tryBuy(sale, 'alice', { quantity: 3 })).body).toMatchObject({
      code: 'insufficient_stock',
      available: 2,
    });
    expect(await shop.buy(sale, 'bob', { quantity: 2 })).toMatchObject({ quantity: 2 });
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { quantity: 3 }))).toBe('sold_out');
  });

  it.concurrent.each(['a cancel', 'expiry', 'added stock'])(
    'finds the unit of %s on every instance within 250 ms',
    async (cause) => {
      for (const on of shop.instances) {
        const sale = await shop.openSale({ stock: 1 });
        const order = await shop.buy(sale);
        const askEverywhere = () => times(2, (n) => shop.tryBuy(sale, undefined, { on: shop.instance(n) }));
        expect(tally(await askEverywhere())).toEqual({ sold_out: 2 });

        if (cause === 'a cancel') await bodyOf(shop.cancel(order));
        if (cause === 'added stock') await bodyOf(shop.adjustStock(sale, 1));
        if (cause === 'expiry') await shop.expire(order);
        await untilTime(inSeconds(0.25));

        expect(outcomeOf(await shop.tryBuy(sale, undefined, { on }))).toBe(201);
      }
    },
  );

  it.concurrent('is not kept from a returned unit by a crowd that never stops asking', async () => {
    const sale = await shop.openSale({ stock: 1 });
    const order = await shop.buy(sale);
    let won = false;
    const crowd = times(4, (n) =>
      until(async () => {
        if ((await shop.tryBuy(sale, undefined, { on: shop.instance(n) })).status === 201) won = true;
        return won;
      }),
    );

    await untilTime(inSeconds(0.3));
    await shop.cancel(order);
    await crowd;

    expect(await shop.stock(sale)).toMatchObject({ available: 0, reserved: 1 });
  });

  it.concurrent('says whether a unit may return', async () => {
    const sale = await shop.openSale({ stock: 1 });
    const order = await shop.buy(sale);

    expect((await shop.tryBuy(sale)).body).toMatchObject({ code: 'sold_out', mayReturn: true });
    await shop.pay(order);
    await untilTime(inSeconds(0.25));
    expect((await shop.tryBuy(sale)).body).toMatchObject({ code: 'sold_out', mayReturn: false });
  });

  it.concurrent('says when the sale starts', async () => {
    const sale = await shop.openSale({ startsAt: inSeconds(600) });

    const { body, headers } = await shop.tryBuy(sale);

    expect(body).toMatchObject({ code: 'not_started', startsAt: sale.startsAt });
    expect(Number(headers['retry-after'])).toBeGreaterThan(540);
    expect(Number(headers['retry-after'])).toBeLessThanOrEqual(600);
  });

  it.concurrent('counts unpaid and paid orders against the limit, and no others', async () => {
    const sale = await shop.openSale({ limitPerBuyer: 2 });
    await shop.cancel(await shop.buy(sale, 'alice'));
    await shop.refund(await bodyOf(shop.pay(await shop.buy(sale, 'alice'))));
    const paid = await shop.buy(sale, 'alice');
    await shop.pay(paid);

    expect((await shop.tryBuy(sale, 'alice', { quantity: 2 })).body).toMatchObject({
      code: 'limit_reached',
      orderIds: [paid.id],
    });
    const unpaid = await shop.buy(sale, 'alice');
    expect((await shop.tryBuy(sale, 'alice')).body.orderIds.sort()).toEqual([paid.id, unpaid.id].sort());
  });

  it.concurrent('names the order that counts behind a hundred cancelled ones', async () => {
    const sale = await shop.openSale({ limitPerBuyer: 101, stock: 200 });
    const kept = await shop.buy(sale, 'alice');
    await untilTime(kept.createdAt, 2);
    await times(100, async () => bodyOf(shop.cancel(await shop.buy(sale, 'alice'))));

    expect((await shop.tryBuy(sale, 'alice', { quantity: 101 })).body.orderIds).toEqual([kept.id]);
  });

  it.concurrent("holds a buyer to an item's own limit as well", async () => {
    const [a, b] = items(9, 9);
    const sale = await shop.openSale({ limitPerBuyer: 4, items: [{ ...a, limitPerBuyer: 1 }, b] });
    const first = await shop.buy(sale, 'alice');
    await shop.buy(sale, 'alice', { sku: 'B', quantity: 2 });

    expect((await shop.tryBuy(sale, 'alice')).body).toMatchObject({ code: 'limit_reached', orderIds: [first.id] });
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { sku: 'B' }))).toBe(201);
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { sku: 'B' }))).toBe('limit_reached');
  });

  it.concurrent('is checked for token, body, visibility, window, limits and stock, in that order', async () => {
    const sale = await shop.openSale({ stock: 1 });
    await shop.buy(sale, 'alice');
    const outcome = async (buyerId: string, fields = {}) => outcomeOf(await shop.tryBuy(sale, buyerId, fields));

    expect(await outcome('bob')).toBe('sold_out');
    expect(await outcome('alice')).toBe('limit_reached');
    expect((await shop.tryBuy(sale, 'bob', { quantity: 2 })).body).toMatchObject({
      code: 'limit_reached',
      orderIds: [],
    });
    await shop.control(sale, 'pause');
    expect([await outcome('alice'), await outcome('bob', { quantity: 2 })]).toEqual(['paused', 'paused']);
    expect(await outcome('bob', { sku: 'none' })).toBe('not_found');
    expect(outcomeOf(await shop.tryBuy({ ...sale, id: 'none' }, 'bob', { quantity: 0 }))).toBe('invalid_request');
    expect(outcomeOf(await shop.anonymous.post('/v1/sales/none/orders', '{'))).toBe('unauthorized');
  });
});

describe('a retry key', () => {
  it.concurrent('replays the winning order on another instance after the sale has sold out', async () => {
    const sale = await shop.openSale({ stock: 1 });
    const on = shop.instance(1);
    await shop.tryBuy(sale, 'bob', { on, quantity: 2 });
    const order = await shop.buy(sale, 'alice', { key: 'k' });
    await untilTime(inSeconds(0.25));
    expect(outcomeOf(await shop.tryBuy(sale, 'bob', { on, key: 'k' }))).toBe('sold_out');

    const retry = await shop.tryBuy(sale, 'alice', { on, key: 'k' });

    expect(retry).toMatchObject({
      status: 201,
      body: order,
      headers: { ...REPLAYED, location: `/v1/orders/${order.id}` },
    });
  });

  it.concurrent('never tells one of 300 winners sold_out, on an instance that saw none of them win', async () => {
    const sale = await shop.openSale({ stock: 300 });
    const orders = await times(300, (n) => shop.buy(sale, `buyer-${n}`, { key: 'k' }));

    const retries = await times(300, (n) => shop.buy(sale, `buyer-${n}`, { key: 'k', on: shop.instance(1) }));

    expect(idsOf(retries)).toEqual(idsOf(orders));
  });

  it.concurrent('buys once when its copies arrive together', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null, stock: 2 });

    const replies = await times(30, (n) => shop.tryBuy(sale, 'alice', { key: 'k', on: shop.instance(n) }));

    expect(tally(replies)).toEqual({ 201: 30 });
    expect(new Set(replies.map(({ body }) => body.id)).size).toBe(1);
    expect(replies.filter(({ headers }) => !headers['idempotent-replayed'])).toHaveLength(1);
    expect(await shop.stock(sale)).toMatchObject({ reserved: 1 });
  });

  it.concurrent('replays the order as it is now, through a pause and the end', async () => {
    const sale = await shop.openSale();
    const cancelled = await bodyOf(shop.cancel(await shop.buy(sale, 'alice', { key: 'k' })));

    for (const action of ['resume', 'pause', 'end'] as const) {
      await shop.control(sale, action);
      await shop.tryBuy(sale, action, { on: shop.instance(1), sku: 'none' });
      const retry = await shop.tryBuy(sale, 'alice', { key: 'k', on: shop.instance(1) });
      expect(retry).toMatchObject({ status: 201, headers: REPLAYED, body: cancelled });
    }
    expect(await shop.stock(sale)).toMatchObject({ available: 10 });
  });

  it.concurrent(
    'knows the same request after defaults, in any field order, quoted or not, on either route',
    async () => {
      const sale = await shop.openSale({ limitPerBuyer: null });
      const plain = await shop.buy(sale, 'alice', { key: 'plain' });
      const tagged = await shop.buy(sale, 'alice', { key: 'tagged', metadata: { a: '1', b: '2' } });

      expect(await shop.buy(sale, 'alice', { key: 'plain', quantity: 1, metadata: {} })).toEqual(plain);
      expect(await shop.buy(sale, 'alice', { key: '"plain"' })).toEqual(plain);
      expect(await bodyOf(buyFor(sale, { buyerId: 'alice' }, 'plain'))).toEqual(plain);
      expect(await shop.buy(sale, 'alice', { key: 'tagged', metadata: { b: '2', a: '1' } })).toEqual(tagged);
    },
  );

  it.concurrent('knows the first request after the shop has changed the price and the metadata', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale, 'alice', { key: 'k', metadata: { a: '1' } });
    await bodyOf(shop.admin.patch(`/v1/admin/orders/${order.id}`, { metadata: { b: '2' } }));
    await bodyOf(shop.admin.put(`/v1/admin/sales/${sale.id}/items/${SKU}`, { price: 1, active: false }));

    expect(await shop.buy(sale, 'alice', { key: 'k', metadata: { a: '1' } })).toMatchObject({
      id: order.id,
      amount: 99900,
      metadata: { b: '2' },
    });
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { key: 'k', metadata: { b: '2' } }))).toBe(
      'idempotency_conflict',
    );
  });

  it.concurrent('refuses a different request', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null, items: items(5, 5) });
    await shop.buy(sale, 'alice', { key: 'k' });

    for (const change of [{ sku: 'B' }, { sku: 'none' }, { quantity: 2 }, { metadata: { a: '' } }]) {
      expect(outcomeOf(await shop.tryBuy(sale, 'alice', { key: 'k', ...change }))).toBe('idempotency_conflict');
    }
    expect(await shop.stock(sale)).toMatchObject({ reserved: 1 });
  });

  it.concurrent('belongs to one buyer in one sale, byte for byte', async () => {
    const [sale, other] = await times(2, () => shop.openSale({ limitPerBuyer: null }));
    const pairs = [
      ['a', 'b:c'],
      ['a:b', 'c'],
      ['a', 'B:C'],
      ['a b', 'c'],
      ['a', 'b c'],
      ['z', 'b:c'],
    ];

    const orders = await Promise.all(pairs.map(([buyerId, key]) => shop.buy(sale!, buyerId, { key })));
    orders.push(await shop.buy(other!, 'a', { key: 'b:c' }));

    expect(new Set(idsOf(orders)).size).toBe(7);
    expect(outcomeOf(await shop.adjustStock(sale!, 1, { key: 'b:c' }))).toBe(201);
    await shop.expectBalanced(sale!);
  });

  it.concurrent('is not spent by a refusal', async () => {
    const sale = await shop.openSale();

    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { key: 'k', quantity: 2 }))).toBe('limit_reached');
    const reply = await shop.tryBuy(sale, 'alice', { key: 'k' });

    expect([reply.status, reply.headers['idempotent-replayed']]).toEqual([201, undefined]);
  });

  it.concurrent('is 1 to 255 printable ASCII characters', async () => {
    const sale = await shop.openSale();

    for (const key of ['', 'k'.repeat(256), 'a\tb', 'café']) {
      expect(await invalidFields(shop.tryBuy(sale, 'alice', { key }))).toEqual([
        expect.stringMatching(/^idempotency-key$/i),
      ]);
    }
  });
});

describe('ids and text', () => {
  it.concurrent('keeps every digit of ids above 2^53, from the reply to MySQL', async () => {
    const sale = await shop.openSale({ stock: 3000 });
    const ids: string[] = [];
    // The first id of a millisecond ends in zero bits, and fits a double.
    while (ids.every((id) => BigInt(Number(id)) === BigInt(id)))
      ids.push(...idsOf(await times(30, () => shop.buy(sale))));
    ids.sort();
    await shop.untilPersisted(sale);

    expect(idsOf(await shop.sql('SELECT id FROM orders WHERE sale_id = ? ORDER BY id', [sale.id]))).toEqual(ids);
    expect(idsOf(await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}&limit=7`)).sort()).toEqual(ids);
    expect(idsOf(await Promise.all(ids.map((id) => shop.readOrder({ id }))))).toEqual(ids);
  });

  it.concurrent('tells abc, ABC and "abc " apart, as buyers and as SKUs', async () => {
    const names = ['abc', 'ABC', 'abc ', 'é', 'e\u0301'];
    const sale = await shop.openSale({ items: names.map((sku) => ({ sku, price: 1, stock: 1 })) });

    const orders = await Promise.all(names.map((name) => shop.buy(sale, name, { sku: name })));

    await shop.expectBalanced(sale);
    for (const order of orders) {
      const name = encodeURIComponent(order.buyerId);
      expect(await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}&buyerId=${name}`)).toEqual([order]);
      expect(await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}&sku=${name}`)).toEqual([order]);
      expect(await shop.buyer(order.buyerId).list('/v1/orders')).toEqual([order]);
    }
    expect(outcomeOf(await shop.buyer('abc ').get(`/v1/orders/${orders[0]!.id}`))).toBe('not_found');
  });

  it.concurrent.each([
    '双11 🎉',
    `"'\`\\`,
    '{a}:{b}',
    'a|b,c;d=e',
    '%s %d ?',
    '$& $1',
    "'); DROP TABLE orders; --",
    '__proto__',
    'constructor',
    'null',
    '0',
    '1e3',
    '\u2028\uffff',
  ])('stores %s whole wherever text goes', async (text) => {
    const metadata = { note: `${text}\u0000\n\t`, [`${text}.`]: text };
    const sale = await shop.openSale({
      title: text,
      metadata,
      items: [{ sku: text, title: text, price: 1, stock: 2, metadata }],
    });
    const order = await shop.buy(sale, text, { metadata, key: unique('key') });
    const payment = await bodyOf(shop.pay(order, { reference: text }));

    await shop.expectBalanced(sale);
    expect((await shop.anonymous.get(`/v1/sales/${sale.id}`)).body).toMatchObject({
      title: text,
      metadata,
      items: [{ sku: text, title: text, metadata }],
    });
    expect(await shop.buyer(text).list('/v1/orders')).toMatchObject([{ buyerId: text, sku: text, metadata }]);
    expect((await shop.tryBuy(sale, text)).body.orderIds).toEqual([order.id]);
    expect(await shop.admin.list(`/v1/admin/payments?reference=${encodeURIComponent(text)}`)).toMatchObject([
      { id: payment.id, reference: text },
    ]);
  });

  it.concurrent('stores a metadata key named __proto__ or constructor whole, or refuses it', async () => {
    const sale = await shop.openSale({ limitPerBuyer: null });

    for (const metadata of ['{"__proto__":"x"}', '{"constructor":"x"}', '{"toJSON":"x"}']) {
      const reply = await shop
        .buyer('alice')
        .post(`/v1/sales/${sale.id}/orders`, `{"sku":"${SKU}","metadata":${metadata}}`);
      expect(reply.status === 400 || JSON.stringify(reply.body.metadata) === metadata).toBe(true);
    }
    await shop.expectBalanced(sale);
  });

  it.concurrent('refuses half a surrogate pair, and holds up nobody else', async () => {
    const sale = await shop.openSale();

    const replies = await Promise.all([
      shop.tryBuy(sale, 'a\ud83d'),
      shop.tryBuy(sale, 'alice', { metadata: { note: '\ud83d' } }),
      shop.tryBuy(sale, 'alice', { sku: '\ud83d' }),
      shop.tryBuy(sale, 'a\ufffd'),
    ]);

    expect(replies.map(outcomeOf)).toEqual(['unauthorized', 'invalid_request', 'invalid_request', 201]);
    await shop.expectBalanced(sale);
  });
});
