import { bodyOf, invalidFields, outcomeOf, type Resource, SKU, tally, times, useSharedShop } from '../support/index.js';
import { A_TIME, items, REPLAYED } from './matchers.js';

const shop = useSharedShop();

describe('a stock adjustment', () => {
  it.concurrent('adds 50 once when it is sent again with its key, on any instance', async () => {
    const sale = await shop.openSale();

    const replies = await times(6, (n) => shop.adjustStock(sale, 50, { key: 'k', on: shop.instance(n) }));

    const [first, ...others] = replies.filter(({ headers }) => !headers['idempotent-replayed']);
    expect([tally(replies), others]).toEqual([{ 201: 6 }, []]);
    expect(first!.body).toEqual({ id: expect.any(String), sku: SKU, delta: 50, reason: 'recount', createdAt: A_TIME });
    for (const { body } of replies) expect(body).toEqual(first!.body);
    expect(await shop.sql('SELECT total FROM stock WHERE sale_id = ?', [sale.id])).toEqual([{ total: 60 }]);
    expect(await shop.stock(sale)).toMatchObject({ total: 60, available: 60 });
  });

  it.concurrent('is replayed after the end, and conflicts with another request under its key', async () => {
    const sale = await shop.openSale({ items: items(5, 5) });
    const { body } = await shop.adjustStock(sale, -5, { key: 'k' });
    await shop.control(sale, 'end');

    expect(await shop.adjustStock(sale, -5, { key: '"k"' })).toMatchObject({ status: 201, headers: REPLAYED, body });
    for (const other of [{ delta: -4 }, { sku: 'B' }, { reason: 'other' }]) {
      expect(outcomeOf(await shop.adjustStock(sale, -5, { key: 'k', ...other }))).toBe('idempotency_conflict');
    }
  });

  it.concurrent('cuts only free units, and a refusal does not spend the key', async () => {
    const sale = await shop.openSale({ stock: 3 });
    await shop.buy(sale);

    expect((await shop.adjustStock(sale, -3, { key: 'k' })).body).toMatchObject({
      code: 'insufficient_stock',
      available: 2,
    });
    expect(outcomeOf(await shop.adjustStock(sale, -2, { key: 'k' }))).toBe(201);

    expect((await shop.adjustStock(sale, -1)).body).toMatchObject({ code: 'insufficient_stock', available: 0 });
    expect(outcomeOf(await shop.tryBuy(sale))).toBe('sold_out');
    await shop.expectBalanced(sale);
  });

  it.concurrent('shares the free units with a crowd and overdraws nothing', async () => {
    const sale = await shop.openSale({ stock: 20 });

    const replies = await times(40, (n) =>
      n % 2 ? shop.tryBuy(sale) : shop.adjustStock(sale, -1, { on: shop.instance(1) }),
    );

    expect(tally(replies)[201]).toBe(20);
    await shop.expectBalanced(sale);
  });

  it.concurrent('needs a key, a known SKU, a reason and a whole delta that is not 0', async () => {
    const sale = await shop.openSale();
    const keyless = shop.admin.post(`/v1/admin/sales/${sale.id}/stock-adjustments`, {
      sku: SKU,
      delta: 1,
      reason: 'x',
    });

    expect(await invalidFields(keyless)).toEqual([expect.stringMatching(/^idempotency-key$/i)]);
    for (const delta of [0, 1.5, 1e21, 1e9])
      expect(await invalidFields(shop.adjustStock(sale, delta))).toEqual(['delta']);
    expect(await invalidFields(shop.adjustStock(sale, 1, { reason: undefined }))).toEqual(['reason']);
    expect(outcomeOf(await shop.adjustStock(sale, 1, { sku: 'none' }))).toBe('not_found');
    expect(await shop.stock(sale)).toMatchObject({ total: 10 });
  });

  it.concurrent('never shows in a reading that does not add up', async () => {
    const sale = await shop.openSale({ stock: 40 });
    let busy = true;
    const work = times(40, async (n) => {
      const order = await shop.buy(sale);
      await (n % 2 ? shop.cancel(order) : shop.refund(await bodyOf(shop.pay(order))));
      if (n % 10 === 0) await shop.adjustStock(sale, 1);
    }).finally(() => (busy = false));

    while (busy) {
      const [{ total, available, reserved, sold }, audit] = await Promise.all([shop.stock(sale), shop.audit(sale)]);
      expect(total).toBe(available + reserved + sold);
      expect(audit).toEqual({ saleId: sale.id, ok: true, findings: [] });
    }

    await work;
    expect(await shop.untilPersisted(sale)).toMatchObject({
      saleId: sale.id,
      items: [{ sku: SKU, total: 24, available: 24, reserved: 0, sold: 0 }],
      unpersisted: 0,
    });
  });
});

describe('the audit', () => {
  const key = (sale: Resource, name: string) => `${shop.prefix}:{${sale.id}}:${name}`;
  const inMysql = (query: string) => (sale: Resource) => shop.sql(`${query} WHERE sale_id = ? LIMIT 1`, [sale.id]);

  async function editInRedis(sale: Resource, name: string, field: string, from: RegExp, to: string) {
    const value = await shop.redis.hget(key(sale, name), field);
    expect(value).toMatch(from);
    await shop.redis.hset(key(sale, name), field, value!.replace(from, to));
  }

  it.concurrent('raises no false alarm while one unit goes back and forth', async () => {
    const sale = await shop.openSale({ stock: 5 });
    let busy = true;
    const churn = (async () => {
      for (let n = 0; n < 60; n++) await shop.cancel(await shop.buy(sale, undefined, { on: shop.instance(1) }));
    })().finally(() => (busy = false));

    const findings = [];
    while (busy) findings.push(...(await shop.audit(sale)).findings);
    await churn;

    expect(findings).toEqual([]);
  });

  it.concurrent.each<[string, (sale: Resource, order: Resource) => Promise<unknown>]>([
    ['a total changed in MySQL', inMysql('UPDATE stock SET total = total + 1')],
    ['a sold count changed in MySQL', inMysql('UPDATE stock SET sold = sold + 1')],
    ["an order's status changed in MySQL", inMysql(`UPDATE orders SET status = 'cancelled'`)],
    ["an order's quantity changed in MySQL", inMysql('UPDATE orders SET quantity = 2')],
    ["an order's buyer changed in MySQL", inMysql(`UPDATE orders SET buyer_id = 'mallory'`)],
    ['an order deleted from MySQL', inMysql('DELETE FROM orders')],
    ['a total changed in Redis', (sale) => editInRedis(sale, 'stock', SKU, /\t10\t/, '\t11\t')],
    ['a reserved count changed in Redis', (sale) => editInRedis(sale, 'stock', SKU, /\t2\t/, '\t1\t')],
    [
      'a reserved count changed in Redis and flushed since',
      (sale) => editInRedis(sale, 'stock', SKU, /\t2\t/, '\t1\t').then(() => shop.buy(sale)),
    ],
    [
      'a total changed in Redis and flushed since',
      (sale) => editInRedis(sale, 'stock', SKU, /\t10\t/, '\t11\t').then(() => shop.buy(sale)),
    ],
    ['an order changed in Redis', (sale, order) => editInRedis(sale, 'orders', order.id, /99900/, '1')],
    ['an order deleted from Redis', (sale, order) => shop.redis.hdel(key(sale, 'orders'), order.id)],
    ['a deadline deleted from Redis', (sale, order) => shop.redis.zrem(key(sale, 'deadlines'), order.id)],
    ["a buyer's tally changed in Redis", (sale) => editInRedis(sale, 'buyers', 'alice', /^1/, '0')],
    ["a buyer's tally deleted from Redis", (sale) => shop.redis.hdel(key(sale, 'buyers'), 'alice')],
  ])('catches %s', async (_what, tamper) => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale, 'alice');
    await shop.buy(sale, 'bob');
    await shop.expectBalanced(sale);

    await tamper(sale, order);

    const { ok, findings } = await shop.audit(sale);
    expect(ok).toBe(false);
    expect(findings).toContainEqual({ code: expect.any(String), detail: expect.any(String) });
  });
});
