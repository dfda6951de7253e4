import { actionsOf, inRankOrder, names } from '../fair/actions.js';
import { saleEvents } from '../support/events.js';
import {
  bodyOf,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  saleBody,
  tally,
  times,
  unique,
  until,
  useSharedShop,
} from '../support/index.js';

const shop = useSharedShop();
const { edit, ban, enter, tryEnter, withdraw, entryOf, untilEntryIs, untilInboxHas, served } = actionsOf(shop);

const itemPath = (sale: Resource, sku: string) => `/v1/admin/sales/${sale.id}/items/${sku}`;
const putItem = (sale: Resource, sku: string, fields: object) => shop.admin.put(itemPath(sale, sku), fields);
const create = (fields: Record<string, unknown>) => shop.admin.post('/v1/admin/sales', saleBody(fields));
const seats = (stock: number) => [
  { sku: 'ADULT', price: 9000, stock },
  { sku: 'CHILD', price: 4500, stockOf: 'ADULT' },
];

describe('groups', () => {
  const fields = {
    limitPerBuyer: 4,
    groups: [{ id: '跑鞋', limitPerBuyer: 2 }],
    items: [
      { sku: 'A', price: 1, stock: 9, group: '跑鞋', limitPerBuyer: 1 },
      { sku: 'B', price: 1, stock: 9, group: '跑鞋' },
      { sku: 'C', price: 1, stock: 9 },
      { sku: 'GONE', price: 1, stock: 0, group: '跑鞋' },
    ],
  };

  it.concurrent('cap all their items together, and a refusal says which limit it is', async () => {
    const sale = await shop.openSale(fields);
    const refusal = async (body: object) => (await shop.tryBuy(sale, 'alice', { ...body })).body;

    const a = await shop.buy(sale, 'alice', { sku: 'A' });
    expect(await refusal({ sku: 'A' })).toMatchObject({ limit: 'item', orderIds: [a.id] });
    const c = await shop.buy(sale, 'alice', { sku: 'C' });
    const b = await shop.buy(sale, 'alice', { sku: 'B' });
    await shop.rebuild(sale);
    expect(await refusal({ sku: 'B' })).toMatchObject({ limit: 'group', orderIds: [b.id, a.id] });
    expect(await refusal({ sku: 'C', quantity: 2 })).toMatchObject({ limit: 'sale', orderIds: [b.id, c.id, a.id] });
    expect((await shop.tryBuy(sale, 'bob', { sku: 'GONE', quantity: 3 })).body).toMatchObject({
      limit: 'group',
      orderIds: [],
    });

    await shop.cancel(a);
    await shop.buy(sale, 'alice', { sku: 'B' });
    await shop.expectBalanced(sale);
  });

  it.concurrent('count what a buyer already holds of an item that joins mid-sale', async () => {
    const sale = await shop.openSale(fields);
    await shop.buy(sale, 'alice', { sku: 'C', quantity: 2 });

    await bodyOf(putItem(sale, 'C', { group: '跑鞋' }));

    expect((await shop.tryBuy(sale, 'alice', { sku: 'B' })).body).toMatchObject({
      code: 'limit_reached',
      limit: 'group',
    });
  });

  it.concurrent('must exist, once, for as long as an item names them', async () => {
    const sale = await shop.openSale(fields);

    expect(await invalidFields(create({ items: [{ sku: 'A', price: 1, stock: 1, group: 'none' }] }))).toEqual([
      'items[0].group',
    ]);
    expect(await invalidFields(create({ groups: [{ id: 'a' }, { id: 'a' }] }))).toEqual(['groups[1].id']);
    expect(await invalidFields(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { groups: [] }))).toEqual(['groups']);
  });
});

describe('expectedAmount', () => {
  it.concurrent.each([5, 0])('refuses another amount before it looks at a stock of %d', async (stock) => {
    const sale = await shop.openSale({ stock, price: 100, limitPerBuyer: 2 });
    await bodyOf(putItem(sale, sale.items[0].sku, { price: 120 }));

    const stale = await shop.tryBuy(sale, 'alice', { quantity: 2, expectedAmount: 200 });

    expect(stale.body).toMatchObject({ code: 'price_changed', amount: 240 });
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { quantity: 2, expectedAmount: 240 }))).toBe(
      stock ? 201 : 'sold_out',
    );
  });
});

describe('shared stock', () => {
  it.concurrent('is sold once through either item, and shown on both', async () => {
    const sale = await shop.openSale({ items: seats(30) });

    const replies = await times(100, (n) =>
      shop.tryBuy(sale, undefined, { sku: n % 3 ? 'CHILD' : 'ADULT', on: shop.instance(n) }),
    );
    await shop.rebuild(sale);

    expect(tally(replies)).toEqual({ 201: 30, sold_out: 70 });
    const shown = { stock: 30, available: 0, availability: 'reserved' };
    expect((await shop.readSale(sale)).items).toMatchObject([shown, { ...shown, stockOf: 'ADULT' }]);
    expect((await shop.untilPersisted(sale)).items).toMatchObject([{ sku: 'ADULT', total: 30, reserved: 30 }]);
    await shop.cancel(replies.find(({ status }) => status === 201)!.body);
    expect(await until(() => shop.buy(sale, 'late', { sku: 'CHILD' }))).toMatchObject({ amount: 4500 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('is set only on its owner, which cannot be deleted', async () => {
    const sale = await shop.openSale({ items: seats(5) });

    expect(await invalidFields(shop.adjustStock(sale, 1, { sku: 'CHILD' }))).toEqual(['sku']);
    expect(await invalidFields(putItem(sale, 'CHILD', { stock: 6 }))).toEqual(['stock']);
    expect(outcomeOf(await putItem(sale, 'CHILD', { stock: 5 }))).toBe(200);
    expect(outcomeOf(await shop.admin.delete(itemPath(sale, 'ADULT')))).toBe('invalid_state');
    expect(await shop.openSale({ ...sale, id: unique('copy') })).toMatchObject({ items: sale.items });
  });

  it.concurrent('can be given and taken away only until either item has had an order or an entry', async () => {
    const items = [...seats(0), { sku: 'VIP', price: 1, stock: 3 }, { sku: 'BOX', price: 1, stock: 3 }];
    const sale = await shop.openSale({ items, line: 'waitlist' });

    expect((await bodyOf(putItem(sale, 'BOX', { stockOf: 'VIP' }))).items[3]).toMatchObject({ stock: 3 });
    expect(await invalidFields(putItem(sale, 'BOX', { stockOf: null }))).toEqual(['stock']);
    await bodyOf(putItem(sale, 'BOX', { stockOf: null, stock: 2 }));
    await shop.buy(sale, 'alice', { sku: 'VIP' });
    expect(await invalidFields(putItem(sale, 'BOX', { stockOf: 'VIP' }))).toEqual(['stockOf']);
    await enter(sale, 'bob', { sku: 'CHILD' });
    await withdraw(sale, 'bob');
    expect(await invalidFields(putItem(sale, 'CHILD', { stockOf: null, stock: 1 }))).toEqual(['stockOf']);
    await shop.expectBalanced(sale);
  });

  it.concurrent.each<[string, object, string, object?]>([
    ['a chain', { stockOf: 'CHILD' }, 'items[2].stockOf'],
    ['itself', { stockOf: 'X' }, 'items[2].stockOf'],
    ['an unknown item', { stockOf: 'NONE' }, 'items[2].stockOf'],
    ['no stock at all', {}, 'items[2].stock'],
    ['too high a value', { stockOf: 'ADULT', price: 1e11 }, 'items[2].stock'],
    [
      'another slot in one line',
      { stockOf: 'ADULT', startsAt: inSeconds(3000) },
      'items[2].startsAt',
      { line: 'waitlist' },
    ],
  ])('refuses %s', async (...[, item, field, fields]) => {
    expect(await invalidFields(create({ ...fields, items: [...seats(1e6), { sku: 'X', price: 1, ...item }] }))).toEqual(
      [field],
    );
  });

  it.concurrent("has one line, ranked under its owner, which passes over an inactive item's entries", async () => {
    const sale = await shop.openSale({
      items: [...seats(2), { sku: 'OFF', price: 1, stockOf: 'ADULT' }],
      line: 'draw',
      startsAt: inSeconds(600),
    });
    const buyerIds = names(unique('fan'), 9);
    const skuOf = (buyerId: string) => ['ADULT', 'CHILD', 'OFF'][buyerIds.indexOf(buyerId) % 3]!;
    const entries = await Promise.all(buyerIds.map((buyerId) => enter(sale, buyerId, { sku: skuOf(buyerId) })));
    await bodyOf(putItem(sale, 'OFF', { active: false }));
    await shop.rebuild(sale);

    await edit(sale, { startsAt: inSeconds(-1) });

    const { seed, data } = await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}/draw`));
    const winners = inRankOrder(seed, 'ADULT', entries)
      .filter((buyerId) => skuOf(buyerId) !== 'OFF')
      .slice(0, 2);
    const { orderId } = await untilEntryIs(sale, winners[1]!, 'ordered');
    expect(await shop.readOrder({ id: orderId })).toMatchObject({ sku: skuOf(winners[1]!) });
    expect(await served(sale)).toEqual(winners);
    expect(data.map(({ sku }: any) => sku)).toEqual(Array(9).fill('ADULT'));
    await shop.expectBalanced(sale);
  });
});

describe('the line', () => {
  it.concurrent("stands still until an item's slot, and is released at its end", async () => {
    const [first, second] = names(unique('fan'), 2) as [string, string];
    const sale = await shop.openSale({
      line: 'waitlist',
      items: [{ sku: 'A', price: 1, stock: 0, startsAt: inSeconds(600) }],
    });
    await enter(sale, first);
    await enter(sale, second);
    await bodyOf(shop.adjustStock(sale, 1));
    expect(await entryOf(sale, first)).toMatchObject({ state: 'waiting', position: 1 });

    await bodyOf(putItem(sale, 'A', { startsAt: null }));
    await untilEntryIs(sale, first, 'ordered');
    await bodyOf(putItem(sale, 'A', { endsAt: inSeconds(-1) }));

    expect(await entryOf(sale, second)).toMatchObject({ state: 'lost' });
    expect(await untilInboxHas(second, 1)).toMatchObject([{ type: 'entry.lost', data: { sku: 'A', reason: 'ended' } }]);
    expect(outcomeOf(await tryEnter(sale, second))).toBe('ended');
    await shop.expectBalanced(sale);
  });

  it.concurrent('tells each loser why, without an event', async () => {
    const [banned, full, greedy, last] = names(unique('fan'), 4) as [string, string, string, string];
    const sale = await shop.openSale({
      line: 'waitlist',
      limitPerBuyer: 2,
      items: [
        { sku: 'A', price: 1, stock: 0 },
        { sku: 'B', price: 1, stock: 2 },
      ],
    });
    await shop.buy(sale, full, { sku: 'B', quantity: 2 });
    for (const buyerId of [banned, full, greedy]) await enter(sale, buyerId, { quantity: buyerId === greedy ? 2 : 1 });
    await enter(sale, unique('winner'));
    await enter(sale, last);
    await ban(banned);

    await bodyOf(shop.adjustStock(sale, 1));
    await until(async () => (await served(sale)).length === 1);
    await shop.control(sale, 'end');

    const messages = await Promise.all([banned, full, greedy, last].map((buyerId) => untilInboxHas(buyerId, 1)));
    expect(messages.map(([{ data }]) => data.reason)).toEqual(['banned', 'limit', 'stock', 'ended']);
    expect((await saleEvents(shop, sale)).map(({ type }) => type)).toEqual(['order.created', 'order.created']);
  });

  it.concurrent('makes at most linePerSecond orders in any second, over all items and through a rebuild', async () => {
    const items = ['A', 'B'].map((sku) => ({ sku, price: 1, stock: 20 }));
    const sale = await shop.openSale({ items, line: 'draw', linePerSecond: 4, startsAt: inSeconds(600) });
    await times(14, (n) => enter(sale, `fan-${n}`, { sku: n % 2 ? 'A' : 'B' }));

    await edit(sale, { startsAt: inSeconds(-1) });
    await until(async () => (await served(sale)).length > 0);
    await shop.rebuild(sale);
    await until(async () => (await served(sale)).length === 14);

    const orders = await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
    const timesMs = orders.map(({ createdAt }) => Date.parse(createdAt)).sort((a, b) => a - b);
    expect(Math.min(...timesMs.slice(4).map((atMs, at) => atMs - timesMs[at]!))).toBeGreaterThan(1000);
  });
});

describe("an operator's call that changes nothing", () => {
  it.concurrent('says so', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);
    const calls = [
      () => shop.control(sale, 'pause'),
      () => shop.control(sale, 'resume'),
      () => shop.admin.patch(`/v1/admin/sales/${sale.id}`, { title: 'New' }),
      () => putItem(sale, sale.items[0].sku, { price: 5 }),
      () => shop.admin.patch(`/v1/admin/orders/${order.id}`, { checkoutAdjustment: 800 }),
      () => shop.admin.post(`/v1/admin/orders/${order.id}/cancel`),
      () => shop.control(sale, 'end'),
    ];

    for (const call of calls) {
      expect(
        [await call(), await call()].map(({ status, headers }) => [status, headers['idempotent-replayed']]),
      ).toEqual([
        [200, undefined],
        [200, 'true'],
      ]);
    }
    expect((await shop.readSale(sale)).endedAt < inSeconds(0)).toBe(true);
  });
});

describe('a new sale', () => {
  it.concurrent.each(['.', '..'])('cannot have the SKU %s, which no URL can name', async (sku) => {
    expect(await invalidFields(create({ items: [{ sku, price: 1, stock: 1 }] }))).toEqual(['items[0].sku']);
  });

  it.concurrent.each(['XCG', 'XAD', 'ZWG', 'SLL'])('can be in %s', async (currency) => {
    expect(outcomeOf(await create({ currency }))).toBe(201);
  });
});
