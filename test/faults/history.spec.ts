import { join } from 'node:path';
import { bodyOf, eventually, type Resource, type Shop, times, unique, until, useShop } from '../support/index.js';
import { HostedRedis } from '../topology/hosted-redis.js';
import { buyUntilSoldOut, holdFlushes, retriedInOutage, sortedIds, storedIds } from './support.js';

const STOCK = 20;

/** Two servers behind a proxy that hides INFO, and that keeps its connections when it fails over. */
function useProxiedRedis(shop: Shop) {
  let hosted: HostedRedis;

  beforeAll(async () => {
    hosted = new HostedRedis(join(shop.dir, 'hosted'));
    await hosted.start();
    shop.env.REDIS_URL = hosted.url;
    await times(2, () => shop.addInstance());
  }, 120_000);
  afterAll(() => hosted.kill());

  /** Makes the other server a replica that has stopped following. The result fails over to it. */
  return async function detachReplica(sale: Resource): Promise<() => void> {
    // With INFO hidden, each connection has to verify the sale once.
    for (const on of shop.instances)
      await bodyOf(retriedInOutage(() => shop.admin.get(`/v1/admin/sales/${sale.id}`, { on })));
    // Once more from the start, since a replica that was following already may be a moment behind.
    await hosted.detachReplica();
    await hosted.attachReplica();
    await hosted.untilInSync();
    await hosted.detachReplica();
    return () => hosted.moveToReplica();
  };
}

describe.each(['redis', 'mysql'])(
  'after a failover to a stale replica that nothing announces, with ORDER_ACK=%s',
  (ack) => {
    const shop = useShop({ instances: 0, env: { ORDER_ACK: ack } });
    const detachReplica = useProxiedRedis(shop);

    async function expectOneHistory(sale: Resource, acknowledged: Resource[]): Promise<string[]> {
      await eventually(() => shop.expectBalanced(sale));
      const stored = await storedIds(shop, sale);
      expect(stored).toHaveLength(STOCK);
      if (ack === 'mysql') expect(stored).toEqual(expect.arrayContaining(sortedIds(acknowledged)));
      return stored;
    }

    it('buyers who pay one by one get no more than the stock, and MySQL has every payment', async () => {
      const sale = await shop.openSale({ stock: STOCK });
      const failOver = await detachReplica(sale);
      const paid = [(await bodyOf(shop.pay(await shop.buy(sale)))).order];
      failOver();

      const bought: Resource[] = [];
      for (let n = 0; ; n++) {
        const [buyerId, on] = [unique('buyer'), shop.instance(n)];
        const reply = await retriedInOutage(() => shop.tryBuy(sale, buyerId, { key: 'k', on }));
        if (reply.status !== 201) break;
        bought.push(reply.body);
        const payment = await retriedInOutage(() => shop.pay(reply.body, { reference: buyerId, on }));
        if (payment.status < 300) paid.push(payment.body.order);
      }

      expect(await expectOneHistory(sale, bought)).toEqual(sortedIds(paid));
      expect(await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}&status=applied`)).toHaveLength(STOCK);
    });

    it('the sale recovers by itself from a burst', async () => {
      const sale = await shop.openSale({ stock: STOCK });
      const failOver = await detachReplica(sale);
      const early = await times(3, () => shop.buy(sale));
      await shop.untilPersisted(sale);
      failOver();

      const late = await buyUntilSoldOut(shop, sale, 12);
      await eventually(() => shop.expectBalanced(sale));
      late.push(...(await buyUntilSoldOut(shop, sale)));

      expect(await expectOneHistory(sale, late)).toEqual(expect.arrayContaining(sortedIds(early)));
    });

    it('of two payments that got the same number, only the one that MySQL has is acknowledged', async () => {
      const sale = await shop.openSale();
      // Each connection's first use of the sale verifies it, which can turn the other's purchase away.
      const orders = await times(2, (n) =>
        bodyOf(retriedInOutage(() => shop.tryBuy(sale, `buyer-${n}`, { key: 'k' }))),
      );
      await shop.untilPersisted(sale);
      const failOver = await detachReplica(sale);
      const isPaidInRedis = async (order: Resource) => (await shop.readOrder(order)).status === 'paid';

      const flushes = await holdFlushes(shop);
      const first = shop.pay(orders[0]!, { on: shop.instance(0) });
      await flushes.untilOneWaits();
      failOver();
      const second = shop.pay(orders[1]!, { on: shop.instance(1), reference: 'second' });
      await until(() => isPaidInRedis(orders[1]!)).finally(() => flushes.release());

      await first;
      expect((await second).status).toBe(503);
      await bodyOf(retriedInOutage(() => shop.pay(orders[1]!, { reference: 'second' })));
      await eventually(() => shop.expectBalanced(sale));
      expect(await shop.stock(sale)).toMatchObject({ sold: 2 });
    });
  },
);
