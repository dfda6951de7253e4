import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  bodyOf,
  eventually,
  inSeconds,
  outcomeOf,
  type Resource,
  type Shop,
  tally,
  times,
  useShop,
} from '../support/index.js';
import { buyUntilSoldOut, retriedInOutage, sortedIds, storedIds, untilStoredAs } from './support.js';

// Longer than any timeout or back-off of the service. Set OUTAGE_SECONDS=60 to sit through a whole minute.
const OUTAGE_SECONDS = Number(process.env.OUTAGE_SECONDS ?? 5);
const PROMISED_MS = 2000;

const shop = useShop({ ownRedis: true, instances: 2, env: { EXPIRY_GRACE_SECONDS: '1', ORDER_ACK: 'redis' } });

async function fastestMs(request: () => Promise<unknown>): Promise<number> {
  const timed = async () => {
    const startedAtMs = performance.now();
    await request();
    return performance.now() - startedAtMs;
  };
  return Math.min(...(await times(3, timed)));
}

async function expectPrompt503s(sale: Resource, order: Resource): Promise<void> {
  const requests = [
    () => shop.tryBuy(sale, 'bob', { key: 'k' }),
    () => shop.cancel(order),
    () => shop.pay(order, { reference: 'r' }),
    () => shop.buyer(order.buyerId).get(`/v1/orders/${order.id}`),
    () => shop.admin.get(`/v1/admin/sales/${sale.id}/stock`),
    () => shop.anonymous.get('/readyz'),
  ];
  // A machine that is too busy stalls this process too. A stall of the service alone is its own fault.
  const stalls = monitorEventLoopDelay();
  stalls.enable();
  const timesMs = await Promise.all(
    requests.map((request) => fastestMs(async () => expect((await request()).status).toBe(503))),
  ).finally(() => stalls.disable());
  expect(Math.max(...timesMs)).toBeLessThan(PROMISED_MS + stalls.max / 1e6);
}

/** Replaces Redis by a copy of its files as they are now, once the result is called. */
function takeSnapshot({ redisServer, dir }: Shop): () => Promise<void> {
  const [files, copy] = [join(redisServer.dir, 'appendonlydir'), join(dir, 'snapshot')];
  cpSync(files, copy, { recursive: true });
  return async () => {
    await redisServer.kill();
    rmSync(files, { recursive: true });
    cpSync(copy, files, { recursive: true });
    await redisServer.start();
  };
}

const untilReady = () =>
  eventually(async () => {
    await shop.redis.ping();
    for (const on of shop.instances) await bodyOf(shop.anonymous.get('/readyz', { on }));
  });

afterEach(untilReady);

it.each([
  ['away', () => shop.redisServer.kill(), () => shop.redisServer.start()],
  ['frozen', async () => shop.redisServer.signal('SIGSTOP'), async () => shop.redisServer.signal('SIGCONT')],
])(
  '%s, Redis costs prompt 503s, and then purchases, flushes and expiry resume with no restart',
  async (_name, takeAway, bringBack) => {
    const [sale, hurried] = await Promise.all([shop.openSale(), shop.openSale({ paymentWindowSeconds: 2 })]);
    const [order, unpaid] = await Promise.all([shop.buy(sale), shop.buy(hurried)]);

    await takeAway();
    try {
      const backAt = inSeconds(OUTAGE_SECONDS);
      do await expectPrompt503s(sale, order);
      while (await sleep(250, Date.now() < Date.parse(backAt)));
    } finally {
      await bringBack();
    }

    const later = await bodyOf(retriedInOutage(() => shop.tryBuy(sale, 'bob', { key: 'k' })));
    await untilStoredAs(shop, later, 'pending_payment');
    await untilStoredAs(shop, unpaid, 'expired');
    expect(await storedIds(shop, sale)).toEqual(sortedIds([order, later]));
    await eventually(() => shop.expectBalanced(sale));
  },
  (OUTAGE_SECONDS + 60) * 1000,
);

/** Sells 30 of 60 units after the moment to which Redis then goes back, with a crowd at the door. */
async function expectNoSecondSale(shop: Shop, prepareLoss: (shop: Shop) => () => Promise<unknown>): Promise<void> {
  const sale = await shop.openSale({ stock: 60 });
  const buy = (n: number) =>
    bodyOf(retriedInOutage(() => shop.tryBuy(sale, `early-${n}`, { key: 'k', on: shop.instance(n) })));
  await buy(0);
  const loseData = prepareLoss(shop);
  const early = await times(30, buy);
  await shop.untilPersisted(sale);

  const [late] = await Promise.all([buyUntilSoldOut(shop, sale), loseData()]);

  // The crowd may have emptied the sale before the loss gave units back.
  late.push(...(await buyUntilSoldOut(shop, sale)));
  await eventually(() => shop.expectBalanced(sale));
  const stored = await storedIds(shop, sale);
  expect(stored).toHaveLength(60);
  expect(stored).toEqual(expect.arrayContaining(sortedIds(early)));
  expect(new Set(sortedIds([...early, ...late])).size).toBe(early.length + late.length);
  expect(await times(30, buy)).toEqual(early);
}

describe("no stored order's unit is sold again, and no id repeats", () => {
  it('when Redis comes back from an old snapshot', () => expectNoSecondSale(shop, takeSnapshot));

  it('when Redis comes back empty', () =>
    expectNoSecondSale(shop, () => async () => {
      await shop.redisServer.kill();
      rmSync(join(shop.redisServer.dir, 'appendonlydir'), { recursive: true });
      await shop.redisServer.start();
    }));
});

it('refuses purchases at maxmemory, but takes payments and cancels, and flushes', async () => {
  const sale = await shop.openSale();
  const [paid, cancelled] = await times(2, () => shop.buy(sale));

  await shop.redis.config('SET', 'maxmemory', '1');
  try {
    expect(tally(await times(5, () => shop.tryBuy(sale)))).toEqual({ unavailable: 5 });
    expect((await shop.pay(paid!)).body).toMatchObject({ status: 'applied' });
    expect(outcomeOf(await shop.cancel(cancelled!))).toBe(200);
    await untilStoredAs(shop, cancelled!, 'cancelled');
  } finally {
    await shop.redis.config('SET', 'maxmemory', '0');
  }

  await shop.buy(sale);
  expect(await shop.stock(sale)).toMatchObject({ available: 8, reserved: 1, sold: 1 });
  await shop.expectBalanced(sale);
});

describe('where an ACL hides INFO', () => {
  const hidden = useShop({
    ownRedis: ['--user', 'hosted', 'on', '>hosted', '~*', '&*', '+@all', '-info', '-config'],
    instances: 0,
  });

  beforeAll(async () => {
    hidden.env.REDIS_URL = `redis://hosted:hosted@${new URL(hidden.redisServer.url).host}`;
    await times(2, () => hidden.addInstance());
  }, 120_000);

  it('an old snapshot is still found out', () => expectNoSecondSale(hidden, takeSnapshot));
});
