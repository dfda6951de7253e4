import mysql from 'mysql2/promise';
import { saleEvents } from '../support/events.js';
import {
  bodyOf,
  eventually,
  inSeconds,
  type Resource,
  tally,
  times,
  until,
  untilTime,
  useShop,
} from '../support/index.js';

const shop = useShop({ instances: [{}, { role: 'api', env: { ORDER_ACK: 'redis' } }] });

const storedStatus = async ({ id }: Resource) =>
  (await shop.sql('SELECT status FROM orders WHERE id = ?', [id]))[0]?.status;

describe('with a REDIS_URL and no ORDER_ACK, an instance', () => {
  it('answers each purchase and cancel of a crowd only once MySQL has it', async () => {
    const sale = await shop.openSale({ stock: 60 });

    await times(60, async () => {
      const order = await shop.buy(sale);
      expect(await storedStatus(order)).toBe('pending_payment');
      await bodyOf(shop.cancel(order));
      expect(await storedStatus(order)).toBe('cancelled');
    });

    await shop.expectBalanced(sale);
  });

  it("stores every order and its one event when another instance's purchases come between its own", async () => {
    const sale = await shop.openSale({ stock: 120 });

    const orders = await times(8, async (buyer) => {
      const bought: Resource[] = [];
      for (let n = 0; n < 15; n++) {
        const isOther = buyer === 0 || (buyer + n) % 7 === 0;
        const order = await shop.buy(sale, undefined, { on: shop.instance(Number(isOther)) });
        if (!isOther) expect(await storedStatus(order)).toBe('pending_payment');
        bought.push(order);
      }
      return bought;
    });

    await shop.expectBalanced(sale);
    const data = await saleEvents(shop, sale);
    const idsOf = (all: Resource[]) => all.map(({ id }) => id).sort();
    expect(idsOf(data.map((event: Resource) => event.data))).toEqual(idsOf(orders.flat()));
  });

  it('acknowledges neither a request nor its repeat while MySQL cannot commit, unlike one with ORDER_ACK=redis', async () => {
    const sale = await shop.openSale();
    const [toCancel, cancelled] = (await times(2, () => shop.buy(sale))) as [Resource, Resource];
    const blocker = await mysql.createConnection(shop.env.DATABASE_URL!);
    await blocker.query('LOCK TABLES orders READ');
    const onlyInRedis = await shop.buy(sale, 'alice', { key: 'k', on: shop.instance(1) });
    await bodyOf(shop.cancel(cancelled, { on: shop.instance(1) }));
    const requests = [
      () => shop.tryBuy(sale, 'alice', { key: 'k' }),
      () => shop.tryBuy(sale, 'bob', { key: 'k' }),
      () => shop.cancel(toCancel),
      () => shop.cancel(cancelled),
    ];

    const earlyStatuses: number[] = [];
    const pending = requests.map((request) => request().then(({ status }) => earlyStatuses.push(status)));
    await untilTime(inSeconds(1));
    const acknowledgedEarly = earlyStatuses.filter((status) => status !== 503);
    await blocker.end();
    await Promise.all(pending);

    expect(acknowledgedEarly).toEqual([]);
    await eventually(async () =>
      expect(tally(await Promise.all(requests.map((request) => request())))).toEqual({ 200: 2, 201: 2 }),
    );
    expect(await storedStatus(onlyInRedis)).toBe('pending_payment');
    expect(await shop.stock(sale)).toMatchObject({ reserved: 2 });
  });

  it("loses no acknowledged order when Redis's data goes in the middle of a crowd", async () => {
    const sale = await shop.openSale({ stock: 300 });
    const buy = (n: number) => until(() => shop.buy(sale, `buyer-${n}`, { key: 'k' }));
    await buy(0);
    const keys = await shop.keys(sale);
    let acknowledged = 0;

    const orders = await times(300, async (n) => {
      const order = await buy(n);
      if (++acknowledged === 50) await shop.deleteKeys(keys);
      return order;
    });

    expect(await times(300, buy)).toEqual(orders);
    await shop.expectBalanced(sale);
    expect(shop.instance(0).logs.filter(({ msg }) => msg.includes('may be lost'))).toEqual([]);
  });
});
