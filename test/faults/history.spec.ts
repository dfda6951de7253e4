import { join } from 'node:path';
import { Redis } from 'ioredis';
import { startRedis } from '../../src/embedded/index.js';
import { OwnServer } from '../support/own-server.js';
import { bodyOf, eventually, type Resource, type Shop, times, unique, until, useShop } from '../support/index.js';
import { Relay } from './relay.js';
import { buyUntilSoldOut, holdFlushes, retried, sortedIds, storedIds } from './support.js';

const HIDES_INFO = ['--user', 'hosted', 'on', '>hosted', '~*', '&*', '+@all', '-info', '-config'];
const STOCK = 20;

const asHosted = (url: string) => `redis://hosted:hosted@${new URL(url).host}`;

/** Two servers behind a proxy that hides INFO, and that keeps its connections when it fails over. */
function useProxiedRedis(shop: Shop) {
  let relay: Relay;
  let spare: OwnServer;
  let servers: { url: string; client: Redis }[];

  beforeAll(async () => {
    spare = await new OwnServer(startRedis, join(shop.dir, 'spare'), HIDES_INFO).start();
    servers = [shop.redisServer, spare].map(({ url }) => ({ url, client: new Redis(url) }));
    relay = await Relay.to(asHosted(shop.redisServer.url));
    shop.env.REDIS_URL = relay.url;
    await times(2, () => shop.addInstance());
  }, 120_000);
  afterAll(async () => {
    relay.close();
    for (const { client } of servers) client.disconnect();
    await spare.kill();
  });

  /** Makes the other server a replica that has stopped following. The result fails over to it. */
  return async function detachReplica(sale: Resource): Promise<() => Promise<void>> {
    // With INFO hidden, each connection has to verify the sale once.
    for (const on of shop.instances) await bodyOf(retried(() => shop.admin.get(`/v1/admin/sales/${sale.id}`, { on })));
    const [primary, replica] = servers as [(typeof servers)[0], (typeof servers)[0]];
    const { hostname, port, password } = new URL(primary.url);
    await primary.client.config('SET', 'repl-diskless-sync-delay', '0');
    await replica.client.config('SET', 'masterauth', password);
    await replica.client.replicaof(hostname, port);
    await until(async () => (await replica.client.info('replication')).includes('master_link_status:up'));
    await replica.client.replicaof('NO', 'ONE');
    servers.reverse();
    return () => relay.moveTo(asHosted(replica.url));
  };
}

describe.each(['redis', 'mysql'])(
  'after a failover to a stale replica that nothing announces, with ORDER_ACK=%s',
  (ack) => {
    const shop = useShop({ ownRedis: HIDES_INFO, instances: 0, env: { ORDER_ACK: ack } });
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
      await failOver();

      const bought: Resource[] = [];
      for (let n = 0; ; n++) {
        const [buyerId, on] = [unique('buyer'), shop.instance(n)];
        const reply = await retried(() => shop.tryBuy(sale, buyerId, { key: 'k', on }));
        if (reply.status !== 201) break;
        bought.push(reply.body);
        const payment = await retried(() => shop.pay(reply.body, { reference: buyerId, on }));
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
      await failOver();

      const late = await buyUntilSoldOut(shop, sale, 12);
      await eventually(() => shop.expectBalanced(sale));
      late.push(...(await buyUntilSoldOut(shop, sale)));

      expect(await expectOneHistory(sale, late)).toEqual(expect.arrayContaining(sortedIds(early)));
    });

    it('of two payments that got the same number, only the one that MySQL has is acknowledged', async () => {
      const sale = await shop.openSale();
      // Each connection's first use of the sale verifies it, which can turn the other's purchase away.
      const orders = await times(2, (n) => bodyOf(retried(() => shop.tryBuy(sale, `buyer-${n}`, { key: 'k' }))));
      await shop.untilPersisted(sale);
      const failOver = await detachReplica(sale);
      const isPaidInRedis = async (order: Resource) => (await shop.readOrder(order)).status === 'paid';

      const flushes = await holdFlushes(shop);
      const first = shop.pay(orders[0]!, { on: shop.instance(0) });
      await flushes.untilOneWaits();
      await failOver();
      const second = shop.pay(orders[1]!, { on: shop.instance(1), reference: 'second' });
      await until(() => isPaidInRedis(orders[1]!)).finally(() => flushes.release());

      await first;
      expect((await second).status).toBe(503);
      await bodyOf(retried(() => shop.pay(orders[1]!, { reference: 'second' })));
      await eventually(() => shop.expectBalanced(sale));
      expect(await shop.stock(sale)).toMatchObject({ sold: 2 });
    });
  },
);
