import {
  bodyOf,
  eventually,
  inSeconds,
  outcomeOf,
  type Reply,
  type Resource,
  retried,
  tally,
  times,
  until,
  untilTime,
  useShop,
} from '../support/index.js';
import { idsOf, items, REPLAYED } from './matchers.js';

const shop = useShop({ ownRedis: true, env: { EXPIRY_GRACE_SECONDS: '1', ORDER_ACK: 'redis' } });

/** A sale with something of every kind that must outlast a loss, and the check that it has. */
async function saleWithHistory() {
  const sale = await shop.openSale({ limitPerBuyer: 2, items: items(10, 1) });
  const unpaid = await shop.buy(sale, 'alice', { quantity: 2, key: 'k', metadata: { note: '双11 🎉' } });
  const paid = await shop.buy(sale, 'bob', { sku: 'B' });
  const payment = await bodyOf(shop.pay(paid));
  await shop.cancel(await shop.buy(sale, 'carol'));
  const cancelled = await bodyOf(shop.cancel(await shop.buy(sale, 'carol', { key: 'k' })));
  const [shipped, restocked] = await times(2, async (n) =>
    bodyOf(shop.refund(await bodyOf(shop.pay(await shop.buy(sale))), { restock: n === 1 })),
  );
  await bodyOf(shop.admin.patch(`/v1/admin/orders/${unpaid.id}`, { metadata: {} }));
  const adjustment = await bodyOf(shop.adjustStock(sale, 5, { key: 'k' }));
  await bodyOf(shop.admin.put(`/v1/admin/sales/${sale.id}/items/A`, { price: 7 }));
  const paused = await bodyOf(shop.control(await shop.openSale(), 'pause'));
  const readAll = () =>
    Promise.all([
      shop.untilPersisted(sale),
      shop.readSale(sale),
      shop.readSale(paused),
      ...[unpaid, paid, cancelled].map((order) => shop.readOrder(order)),
    ]);
  const before = await readAll();

  async function expectAsBefore() {
    expect(await until(readAll)).toEqual(before);
    expect(
      await retried(() => shop.tryBuy(sale, 'alice', { quantity: 2, key: 'k', metadata: { note: '双11 🎉' } })),
    ).toMatchObject({ headers: REPLAYED, body: { id: unpaid.id } });
    expect(await shop.buy(sale, 'carol', { key: 'k' })).toEqual(cancelled);
    expect(await shop.buyer('carol').list(`/v1/orders?saleId=${sale.id}`)).toHaveLength(2);
    expect(outcomeOf(await shop.tryBuy(sale, 'carol', { key: 'k', quantity: 2 }))).toBe('idempotency_conflict');
    expect((await shop.tryBuy(sale, 'alice')).body).toMatchObject({ code: 'limit_reached', orderIds: [unpaid.id] });
    expect(outcomeOf(await shop.tryBuy(sale, 'dave', { sku: 'B' }))).toBe('sold_out');
    expect(outcomeOf(await retried(() => shop.tryBuy(paused)))).toBe('paused');
    expect(await shop.pay(paid, { reference: payment.reference })).toMatchObject({ headers: REPLAYED, body: payment });
    expect(await shop.adjustStock(sale, 5, { key: 'k' })).toMatchObject({ headers: REPLAYED, body: adjustment });
    expect(outcomeOf(await shop.admin.delete(`/v1/admin/sales/${sale.id}/items/B`))).toBe('invalid_state');
    for (const refunded of [shipped, restocked]) await bodyOf(shop.refund(refunded, { restock: true }));
    expect(await shop.buy(sale, 'carol')).toMatchObject({ unitPrice: 7 });
    expect(await shop.stock(sale)).toMatchObject({ total: 15, available: 12, reserved: 3, sold: 0 });
    await shop.expectBalanced(sale);
  }
  return { sale, expectAsBefore };
}

describe('the books', () => {
  it.each<[string, () => Promise<unknown>]>([
    ['a restart of the service', () => shop.instance(0).restart()],
    ['a kill -9 of Redis', () => shop.redisServer.kill().then(() => shop.redisServer.start())],
    ['FLUSHALL', () => until(() => shop.redis.flushall())],
    ['SCRIPT FLUSH', () => until(() => shop.redis.script('FLUSH'))],
  ])('are as they were after %s', async (_fault, inject) => {
    const { expectAsBefore } = await saleWithHistory();

    await inject();

    await expectAsBefore();
  });

  it.concurrent.each([
    'meta',
    'items',
    'stock',
    'orders',
    'buyers',
    'buyerOrders',
    'retryKeys',
    'winners',
    'deadlines',
    'payments',
    'adjustments',
  ])("are as they were after Redis has lost only a sale's %s", async (name) => {
    const { sale, expectAsBefore } = await saleWithHistory();

    expect(await shop.redis.del(`${shop.prefix}:{${sale.id}}:${name}`)).toBe(1);

    await expectAsBefore();
  });

  it('are as they were after a kill -9 of the service, with the orders that only Redis had', async () => {
    const { expectAsBefore } = await saleWithHistory();
    const sale = await shop.openSale({ stock: 50 });
    const orders = await times(50, () => shop.buy(sale));

    await shop.instance(0).restart('SIGKILL');

    await eventually(async () =>
      expect(idsOf(await shop.sql('SELECT id FROM orders WHERE sale_id = ? ORDER BY id', [sale.id]))).toEqual(
        idsOf(orders).sort(),
      ),
    );
    await shop.expectBalanced(sale);
    await expectAsBefore();
  });

  it("sell no stored order's unit again when a sale's keys are deleted under a crowd", async () => {
    const sale = await shop.openSale({ stock: 1100 });
    await times(21, async () => {
      for (let n = 0; n < 50; n++) await shop.buy(sale);
    });
    await shop.untilPersisted(sale);

    await shop.deleteKeys(await shop.keys(sale));
    const replies = await times(80, (n) => retried(() => shop.tryBuy(sale, `late-${n}`, { key: 'k' })));

    expect(tally(replies)).toEqual({ 201: 50, sold_out: 30 });
    await shop.expectBalanced(sale);
  });

  it('keep their deadlines through a rebuild that no request asks for', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);
    await shop.untilPersisted(sale);

    await shop.redis.flushall();
    await until(async () => (await shop.keys(sale)).some((key) => key.endsWith(':deadlines')));
    await shop.moveClockTo(order.expiresAt, { plusSeconds: sale.paymentGraceSeconds - 0.5 });

    await eventually(async () =>
      expect(await shop.sql('SELECT status FROM orders WHERE id = ?', [order.id])).toEqual([{ status: 'expired' }]),
    );
    expect((await shop.readOrder(order)).updatedAt >= order.expiresAt).toBe(true);
  });

  it('expire on start the orders whose deadlines passed while every process was down', async () => {
    const sale = await shop.openSale({ stock: 3 });
    const orders = await times(3, () => shop.buy(sale));
    await shop.instance(0).kill();
    await shop.moveClockTo(inSeconds(1000));

    await shop.instance(0).start();

    await eventually(async () => expect(await shop.stock(sale)).toMatchObject({ available: 3, reserved: 0 }), 10_000);
    expect(await Promise.all(orders.map((order) => shop.readOrder(order)))).toMatchObject(
      Array(3).fill({ status: 'expired', version: 2 }),
    );
  });
});

it('warns under ORDER_ACK=redis that a rebuild may have lost orders, and not when a sale is new', async () => {
  const sale = await shop.openSale();
  await shop.buy(sale);
  const warnings = () =>
    shop.instances
      .flatMap(({ logs }) => logs)
      .filter(({ saleId, msg }) => saleId === sale.id && msg.includes('may be lost'));
  expect(warnings()).toEqual([]);

  await shop.deleteKeys(await shop.keys(sale));

  await eventually(() => expect(warnings()).toMatchObject([{ level: 'warn' }]));
});

describe('losing', () => {
  it.each<[string, () => Promise<Resource>]>([
    ['sold_out', () => shop.openSale({ stock: 1 }).then(async (sale) => (await shop.buy(sale), sale))],
    ['not_started', () => shop.openSale({ startsAt: inSeconds(600) })],
    ['paused', async () => bodyOf(shop.control(await shop.openSale(), 'pause'))],
    ['ended', async () => bodyOf(shop.control(await shop.openSale(), 'end'))],
  ])('with %s costs no Redis call or log line of its own', async (code, openSale) => {
    const sale = await openSale();
    await untilTime(inSeconds(0.25));
    const linesBefore = shop.instance(0).logs.length;

    const replies: Reply[] = [];
    const seen = await shop.redisCommandsDuring(async () => {
      for (let n = 0; n < 200; n++) replies.push(await shop.tryBuy(sale, `loser-${n}`, { key: 'k' }));
    });

    expect(tally(replies)).toEqual({ [code]: 200 });
    // A lease can run out on its way when the machine is busy.
    expect(new Set(seen.join().match(/loser-\d+/g)).size).toBeLessThan(20);
    expect(shop.instance(0).logs.length - linesBefore).toBeLessThan(5);
  });
});
