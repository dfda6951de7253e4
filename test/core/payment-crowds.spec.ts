import type { Redis } from 'ioredis';
import mysql from 'mysql2/promise';
import { QUERY_POOL } from '../../src/database/data-source.js';
import { notify, PROVIDER_SETTINGS, stripe, tradeFor } from '../integrate/providers.js';
import { bodyOf, outcomeOf, type Reply, type Resource, tally, times, until, useShop } from '../support/index.js';

// The most that an order can carry, about 30 KB.
const BULKY = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`key${at}`, '秒'.repeat(500)]));
const SMALL_BACKLOG = 100;

// With no worker, only a request flushes, and Redis hears of nothing else.
const shop = useShop({
  instances: [{ role: 'api' }, { role: 'api', env: { MAX_BACKLOG: String(SMALL_BACKLOG) } }],
  ownRedis: true,
  env: { ...PROVIDER_SETTINGS, ORDER_ACK: 'redis' },
});

const poll = ({ id, buyerId }: Resource, on = shop.instance(0)) => shop.buyer(buyerId).get(`/v1/orders/${id}`, { on });

const verdictsOf = (replies: Reply[]) =>
  replies.map(({ body }): string => body.reason ?? body.status ?? body.code).sort();

async function whileLocked<T>(table: string, work: () => Promise<T>): Promise<T> {
  const connection = await mysql.createConnection(shop.env.DATABASE_URL!);
  await connection.query(`LOCK TABLES ${table} WRITE`);
  return work().finally(() => connection.end());
}

async function scriptsRunBy(work: () => Promise<unknown>): Promise<number> {
  const count = async () => {
    const stats = await (shop.redis as Redis).info('commandstats');
    // Every script behind the fence asks for it, and so does this count.
    return Number(/cmdstat_info:calls=(\d+)/.exec(stats)?.[1]);
  };
  const before = await count();
  await work();
  return (await count()) - before - 1;
}

/** The requests wait on open connections of a stopped process, which then finds them all at once. */
async function together(requests: (() => Promise<Reply>)[]): Promise<Reply[]> {
  await times(requests.length, () => shop.anonymous.get('/healthz'));
  shop.instance(0).signal('SIGSTOP');
  const replies = Promise.all(requests.map((send) => send()));
  await shop.anonymous.get('/healthz', { on: shop.instance(1) }).finally(() => shop.instance(0).signal('SIGCONT'));
  return replies;
}

describe('payments that arrive together', () => {
  it('share scripts, and each is in MySQL when it is answered with its own order', async () => {
    const sale = await shop.openSale({ stock: 60 });
    const orders = await times(60, () => shop.buy(sale));
    let replies: Reply[] = [];

    const scripts = await scriptsRunBy(async () => {
      replies = await together(orders.map((order) => () => shop.pay(order)));
    });

    expect(replies.map(({ body }) => body.order)).toMatchObject(orders.map(({ id }) => ({ id, status: 'paid' })));
    expect(await shop.sql('SELECT id FROM payments WHERE sale_id = ?', [sale.id])).toHaveLength(60);
    expect(scripts).toBeLessThan(60);
    await shop.expectBalanced(sale);
  });

  it('pay an order once, count a reference once, and spoil no other', async () => {
    const sale = await shop.openSale();
    const [twice, repeated, short] = (await times(3, () => shop.buy(sale))) as [Resource, Resource, Resource];

    const replies = await together([
      () => shop.pay(twice),
      () => shop.pay(twice),
      () => shop.pay(repeated, { reference: 'same' }),
      () => shop.pay(repeated, { reference: 'same' }),
      () => shop.pay(short, { amount: 1 }),
      () => shop.pay({ ...short, id: '12345' }),
    ]);

    expect(verdictsOf(replies.slice(0, 2))).toEqual(['applied', 'duplicate']);
    expect(replies[2]!.body).toEqual(replies[3]!.body);
    expect([replies[4]!.body.reason, outcomeOf(replies[5]!)]).toEqual(['amount_mismatch', 'not_found']);
    expect(await shop.sql('SELECT id FROM payments WHERE sale_id = ?', [sale.id])).toHaveLength(4);
    expect(await shop.stock(sale)).toMatchObject({ sold: 2, reserved: 1 });
    await shop.expectBalanced(sale);
  });

  it('are all answered, and so are polls, when their orders are too large for one script', async () => {
    const sale = await shop.openSale({ stock: 50 });
    const orders = await times(50, () => shop.buy(sale, undefined, { metadata: BULKY }));

    const paid = await together(orders.map((order) => () => shop.pay(order)));
    const polled = await together(orders.map((order) => () => poll(order)));

    const expected = orders.map(({ id }) => [id, 'paid']);
    expect(paid.map(({ body }) => [body.order?.id, body.order?.status])).toEqual(expected);
    expect(polled.map(({ body }) => [body.id, body.status])).toEqual(expected);
  });
});

it.each([
  ['has each', 'SELECT ?'],
  ['lacks one', 'DELETE FROM orders WHERE id = ?'],
  ['has a stale one', 'UPDATE orders SET version = 0, quantity = 9 WHERE id = ?'],
])('stores orders that are paid at one stroke when MySQL %s of them', async (_, tampering) => {
  const skus = ['A', 'B', 'C', 'D', 'E'];
  const items = skus.map((sku) => ({ sku, price: 100, stock: 1 }));
  const sale = await shop.openSale({ carts: true, limitPerBuyer: null, items });
  const cart = await shop.buyCart(sale, 'buyer', Object.fromEntries(skus.map((sku) => [sku, 1])));
  // With no worker, it is the audit that flushes.
  await shop.audit(sale);
  await shop.sql(tampering, [BigInt(cart.orders[2].id)]);

  await bodyOf(shop.pay(cart));

  expect(await shop.sql("SELECT 1 FROM orders WHERE sale_id = ? AND status = 'paid'", [sale.id])).toHaveLength(5);
  await shop.expectBalanced(sale);
});

describe('readers', () => {
  it('keep no payment waiting when they hold all the connections that they can get', async () => {
    const sale = await shop.openSale();
    const [byShop, byStripe] = (await times(2, () => shop.buy(sale))) as [Resource, Resource];
    const waiting = "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND state LIKE '%lock'";
    let readers!: Promise<unknown>;

    const replies = await whileLocked('bans', async () => {
      readers = times(2 * QUERY_POOL.size, () => shop.admin.get('/v1/admin/bans'));
      await until(async () => (await shop.sql(waiting)).length >= QUERY_POOL.size);
      return Promise.all([shop.pay(byShop), notify(shop, stripe.paid(tradeFor(byStripe)))]);
    });

    await readers;
    expect(replies.map(({ status }) => status)).toEqual([201, 200]);
    expect(await shop.stock(sale)).toMatchObject({ sold: 2 });
  });

  it('who poll an order see each change at once, without MySQL', async () => {
    const order = await shop.buy(await shop.openSale());
    await bodyOf(poll(order));
    await bodyOf(shop.pay(order, { on: shop.instance(1) }));

    const [own, foreign] = await whileLocked('orders', () =>
      Promise.all([poll(order), poll({ ...order, buyerId: 'another' })]),
    );

    expect([own.body.status, outcomeOf(foreign)]).toEqual(['paid', 'not_found']);
  });
});

describe('a backlog of large orders', () => {
  it('is full at as many KiB as MAX_BACKLOG, which stops purchases and no payment', async () => {
    const [sale, on] = [await shop.openSale(), shop.instance(1)];
    const replies: Reply[] = [];
    for (let n = 0; n < 6; n++) replies.push(await shop.tryBuy(sale, undefined, { metadata: BULKY, on }));

    expect(tally(replies)).toEqual({ 201: 4, unavailable: 2 });
    expect(await bodyOf(shop.pay(replies[0]!.body, { on }))).toMatchObject({ status: 'applied' });
    await until(async () => (await shop.tryBuy(sale, undefined, { metadata: BULKY, on })).status === 201);
  });

  it('stays short while MySQL is up, so that a payment has little to wait for', async () => {
    const sale = await shop.openSale({ stock: 120 });
    for (let round = 0; round < 12; round++) await times(10, () => shop.buy(sale, undefined, { metadata: BULKY }));

    const { unpersisted } = await bodyOf(shop.admin.get(`/v1/admin/sales/${sale.id}/stock`));

    expect(unpersisted * 30_000).toBeLessThan(2.2 * 1024 * 1024);
  });
});

describe('a look-up by id', () => {
  const SALES = 20;
  let sales: Resource[];
  const lookUpUnknown = (n: number) => poll({ id: String(1000 + n), buyerId: 'nobody' });

  beforeAll(async () => {
    sales = [];
    for (let n = 0; n < SALES; n++) sales.push(await shop.openSale());
  });

  it('asks only a few of the open sales about an unknown order', async () => {
    const replies: Reply[] = [];

    const scripts = await scriptsRunBy(async () => {
      for (let n = 0; n < 10; n++) replies.push(await lookUpUnknown(n));
    });

    expect(tally(replies)).toEqual({ not_found: 10 });
    expect(scripts / 10).toBeLessThan(SALES / 2);
  });

  it.each([
    ['the same', 0],
    ['another', 1],
  ])('finds orders that only Redis has, made since by %s instance in many sales', async (_, seller) => {
    for (const sale of sales.slice(0, 5)) await bodyOf(shop.pay(await shop.buy(sale)));
    await lookUpUnknown(0);
    const orders: Resource[] = [];
    for (const sale of sales.slice(0, 5)) orders.push(await shop.buy(sale, undefined, { on: shop.instance(seller) }));

    expect(await shop.sql('SELECT id FROM orders WHERE id IN (?)', [orders.map(({ id }) => BigInt(id))])).toEqual([]);
    for (const order of orders) expect(await bodyOf(poll(order))).toEqual(order);
  });
});
