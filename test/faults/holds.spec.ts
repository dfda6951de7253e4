import mysql from 'mysql2/promise';
import { QUERY_POOL } from '../../src/database/data-source.js';
import { DatabaseMonitor } from '../../src/database/database-monitor.js';
import { Database } from '../../src/database/database.js';
import { Log } from '../../src/runtime/log.js';
import { Unavailable } from '../../src/runtime/unavailable.js';
import {
  bodyOf,
  inSeconds,
  type Instance,
  outcomeOf,
  type Resource,
  times,
  until,
  untilTime,
  useShop,
} from '../support/index.js';
import { pulses } from '../support/pulse.js';
import { TcpProxy } from '../topology/tcp-proxy.js';
import { retriedInOutage } from './support.js';

// In seconds. The grace is longer than the half hour for which a busy time may put an order off, so that the two differ.
const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const GRACE = HOUR;
const [UNPAID, EXPIRED] = ['pending_payment', 'expired'];

const mysqlArgs: string[] = [];
const shop = useShop({
  ownRedis: true,
  ownMysql: mysqlArgs,
  env: { EXPIRY_GRACE_SECONDS: String(GRACE), ORDER_ACK: 'redis' },
});

/** Orders that MySQL has, in a sale of their own. They fall due in half a minute unless told otherwise. */
async function placeOrders(count: number, paymentWindowSeconds = 30) {
  const sale = await shop.openSale({ paymentWindowSeconds, paymentGraceSeconds: 0, endsAt: inSeconds(2 * DAY) });
  const orders = await times(count, () => shop.buy(sale));
  await shop.untilPersisted(sale);
  return orders as [Resource, Resource, Resource, Resource];
}

/** Their statuses so many seconds from now. An order that is made only then expires first, which shows that expiry has looked. */
async function statusesAfter(seconds: number, ...orders: Resource[]): Promise<string[]> {
  const sale = await until(() => shop.readSale({ id: orders[0]!.saleId }));
  await shop.moveClockTo(inSeconds(seconds), { sale });
  await shop.expire(await shop.buy(sale));
  return Promise.all(orders.map(async (order) => (await shop.readOrder(order)).status));
}

const pay = (order: Resource, fields?: object) => shop.pay(order, { reference: order.id, ...fields });

/** Version 3 would mean that it had expired first. */
async function expectPaidInTime(order: Resource): Promise<void> {
  expect((await retriedInOutage(() => pay(order))).body).toMatchObject({ status: 'applied', order: { version: 2 } });
}

const readiness = async (on: Instance) => (await shop.anonymous.get('/readyz', { on })).status;

async function graceLeft(): Promise<number> {
  const metrics = await bodyOf(shop.admin.get('/metrics'));
  return Number(/^flashsale_expiry_grace_seconds\S* (\S+)/m.exec(metrics)![1]);
}

const untilOutage = () => until(async () => (await graceLeft()) === GRACE);
const untilOutageEnds = () => until(async () => (await graceLeft()) < GRACE);

const holdsOf = async ({ id }: Resource): Promise<number[]> =>
  (await shop.sql('SELECT held_until FROM payment_holds WHERE order_id = ?', [BigInt(id)])).map((row: any) =>
    Number(row.held_until),
  );

/** Each stops MySQL's writes, and gives what allows them again. */
type Block = () => Promise<() => Promise<unknown>>;

const byStatements =
  (stop: string, allow: string): Block =>
  async () => {
    const connection = await mysql.createConnection(shop.env.DATABASE_URL!);
    await connection.query(stop);
    return () => connection.query(allow).finally(() => connection.end());
  };

async function restartMysql(...args: string[]): Promise<void> {
  await shop.mysqlServer.stop();
  mysqlArgs.splice(0, Infinity, ...args);
  await shop.mysqlServer.start();
}

const byRestart =
  (arg: string): Block =>
  () =>
    restartMysql(arg).then(() => restartMysql);

/** `read_only` does not bind root, and MariaDB has no `super_read_only`. */
const makeReadOnly: Block = async () => {
  const [{ version }] = await shop.sql('SELECT VERSION() AS version');
  if (version.includes('MariaDB')) return byRestart('--transaction-read-only')();
  return byStatements('SET GLOBAL super_read_only = 1', 'SET GLOBAL read_only = 0')();
};

describe('after a time in which no instance could take a payment', () => {
  it('the orders and sales that lived through a restart wait for the grace, and newer ones do not', async () => {
    const [[payer, idler], [cancelled]] = await Promise.all([placeOrders(2), placeOrders(1)]);
    const ended = { id: cancelled.saleId };
    await bodyOf(shop.cancel(cancelled));
    await bodyOf(shop.admin.patch(`/v1/admin/sales/${ended.id}`, { latePaymentSeconds: 30 }));
    await bodyOf(shop.control(ended, 'end'));

    await shop.instance(0).restart();
    const newer = await shop.buy(await shop.readSale({ id: payer.saleId }));

    await shop.moveClockTo(inSeconds(GRACE - MINUTE), { sale: ended });
    expect(await statusesAfter(GRACE - MINUTE, payer, idler, newer)).toEqual([UNPAID, UNPAID, EXPIRED]);
    expect(await shop.readSale(ended)).toMatchObject({ status: 'ended' });
    await expectPaidInTime(payer);
    await shop.moveClockTo(inSeconds(GRACE));
    await Promise.all([shop.untilOrderIs(idler, EXPIRED), shop.untilSaleIs(ended, 'closed')]);
  });

  it.each<[string, Block]>([
    ['as a read-only server', makeReadOnly],
    ['under a global read lock', byStatements('FLUSH TABLES WITH READ LOCK', 'UNLOCK TABLES')],
    ['under innodb_read_only', byRestart('--innodb-read-only=1')],
  ])('every order waits for the grace, if MySQL could not write %s', async (_name, stopWrites) => {
    const [payer, idler] = await placeOrders(2);
    const allowWrites = await stopWrites();
    try {
      await untilOutage();
      expect(outcomeOf(await pay(payer))).toBe('unavailable');
      await until(async () => (await bodyOf(shop.admin.get('/v1/admin/health'))).mysql === 'down');
      expect(await readiness(shop.instance(0))).toBe(200);
    } finally {
      await allowWrites();
    }
    await untilOutageEnds();

    expect(await statusesAfter(GRACE - MINUTE, payer, idler)).toEqual([UNPAID, UNPAID]);
    await expectPaidInTime(payer);
  });

  it('every order waits for the grace, if Redis was down', async () => {
    const [idler] = await placeOrders(1);

    await shop.redisServer.kill();
    await untilTime(inSeconds(2));
    await shop.redisServer.start();
    await untilOutageEnds();

    expect(await statusesAfter(GRACE - MINUTE, idler)).toEqual([UNPAID]);
    expect(await statusesAfter(GRACE, idler)).toEqual([EXPIRED]);
  });
});

it('puts an order off by half an hour if connections waited unseen, and not at all for processes that signed off', async () => {
  const crowded = await shop.addInstance({ role: 'api', args: ['--processes', '2'] });
  const [order] = await placeOrders(1);

  // Only the primary stops, which hands out the connections. The two that serve go on, and are idle.
  crowded.signal('SIGSTOP');
  await until(async () => (await pulses(shop)).busyEndedAtMs > Date.parse(order.createdAt)).finally(() =>
    crowded.signal('SIGCONT'),
  );
  await crowded.stop();
  const [newer] = await placeOrders(1);

  const statuses = await Promise.all([statusesAfter(29 * MINUTE, order), statusesAfter(2 * MINUTE, newer)]);
  expect(statuses).toEqual([[UNPAID], [EXPIRED]]);
  expect((await pulses(shop)).processes).toHaveLength(1);
  expect(await statusesAfter(30.5 * MINUTE, order)).toEqual([EXPIRED]);
});

it('takes neither a busy pool nor a bug for an outage of MySQL', async () => {
  const database = await Database.open(shop.env.DATABASE_URL!, 0);
  const monitor = new DatabaseMonitor(database, new Log('silent'));
  try {
    const unwritable = { toSqlString: () => JSON.parse('{') };
    const failure = await database.query('SELECT ?', [unwritable]).catch((error: unknown) => error);
    expect(failure).toMatchObject({ message: expect.stringContaining('JSON') });
    expect(failure).not.toBeInstanceOf(Unavailable);

    // Each of these keeps its connection until the monitor has made its own.
    let connect!: () => void;
    const isUp = new Promise<void>((resolve) => (connect = resolve)).then(() => monitor.check());
    let taken = 0;
    await times(QUERY_POOL.size, () =>
      database.withTimeout(1000, () => {
        if (++taken === QUERY_POOL.size) connect();
        return isUp;
      }),
    );
    expect(await isUp).toBe(true);
  } finally {
    await monitor.onApplicationShutdown();
    await database.close();
  }
});

describe('one instance of two', () => {
  const proxies = { MySQL: new TcpProxy(), Redis: new TcpProxy() };
  let on: Instance;

  beforeAll(async () => {
    await Promise.all([proxies.MySQL.start(shop.mysqlServer.port), proxies.Redis.start(shop.redisServer.port)]);
    const env = {
      DATABASE_URL: proxies.MySQL.before(shop.env.DATABASE_URL!),
      REDIS_URL: proxies.Redis.before(shop.env.REDIS_URL!),
    };
    on = await shop.addInstance({ role: 'api', env });
  }, 120_000);
  beforeEach(async () => {
    for (const proxy of Object.values(proxies)) proxy.reopen();
    await until(async () => (await readiness(on)) === 200 && (await pulses(shop)).processes.length === 2);
  });
  afterAll(() => Object.values(proxies).forEach((proxy) => proxy.close()));

  it.each(['MySQL', 'Redis'] as const)(
    'that is cut off from %s is not ready, and holds only the orders whose payments it refused, until those are answered or for a day',
    async (server) => {
      const [payer, idler, underpaid, conflicting] = await placeOrders(4);
      await bodyOf(pay(conflicting, { amount: 1 }));

      proxies[server].refuse();
      const refusals = await Promise.all([payer, underpaid, conflicting].map((order) => pay(order, { on })));
      expect(refusals.map(outcomeOf)).toEqual(Array(3).fill('unavailable'));
      const [heldUntil] = await until(() => holdsOf(payer).then((ends) => (ends.length > 0 ? ends : null)));
      await until(async () => (await readiness(on)) === 503);
      expect(await readiness(shop.instance(0))).toBe(200);
      if (server === 'Redis') await until(async () => (await pulses(shop)).processes.length === 1);

      expect(outcomeOf(await pay(payer, { on }))).toBe('unavailable');
      await bodyOf(pay(payer, { reference: 'another', amount: 1 }));
      await bodyOf(pay(underpaid, { amount: 1 }));
      expect(outcomeOf(await pay(conflicting))).toBe('idempotency_conflict');
      await shop.deleteKeys(await shop.keys({ id: payer.saleId }));

      const statuses = await statusesAfter(2 * MINUTE, payer, idler, underpaid, conflicting);
      expect(statuses).toEqual([UNPAID, EXPIRED, EXPIRED, EXPIRED]);
      expect(await statusesAfter(DAY - MINUTE, payer)).toEqual([UNPAID]);
      expect(Math.max(...(await holdsOf(payer)))).toBe(heldUntil);
      expect(await statusesAfter(DAY + MINUTE, payer)).toEqual([EXPIRED]);
      await shop.expectBalanced({ id: payer.saleId });
    },
  );

  it('that falls silent may be frozen, also just after it was cut off, so expiry stands still for a minute and the grace', async () => {
    const [[order], [hurried]] = await Promise.all([placeOrders(1, GRACE - MINUTE), placeOrders(1, 3)]);
    const ids = (await pulses(shop)).processes.map(({ id }) => id);

    await shop.sql('REPLACE INTO cut_off_processes (id, seen_at) VALUES ?', [ids.map((id) => [id, new Date()])]);
    const reportedAtMs = Date.now();
    await until(async () => (await pulses(shop)).processes.every(({ seenAtMs }) => seenAtMs > reportedAtMs));
    on.signal('SIGSTOP');
    try {
      await untilTime(inSeconds(3));
      expect(await statusesAfter(GRACE + 30, order)).toEqual([UNPAID]);
      expect(await shop.readOrder(hurried)).toMatchObject({ status: UNPAID });
      expect(await statusesAfter(GRACE + MINUTE, order)).toEqual([EXPIRED]);
    } finally {
      on.signal('SIGCONT');
    }
    await until(async () => (await pulses(shop)).busyEndedAtMs > Date.parse(hurried.expiresAt));
    await until(async () => (await pulses(shop)).busyEndedAtMs < Date.now() - 500);
  });

  it("holds an order whose payment hangs, beyond that instance's death and the loss of all Redis's data", async () => {
    const [payer, idler] = await placeOrders(2);

    proxies.MySQL.silence();
    const hanging = pay(payer, { on }).then(outcomeOf, () => 'no answer');
    await until(async () => (await shop.redis.zcard(`${shop.prefix}:{_payments}:holds`)) || (await holdsOf(payer))[0]);
    await on.kill();
    expect(await hanging).toBe('no answer');
    await until(async () => (await holdsOf(payer)).length > 0);
    await shop.redis.flushall();

    expect(await statusesAfter(GRACE - MINUTE, payer, idler)).toEqual([UNPAID, UNPAID]);
    expect(await statusesAfter(2 * HOUR, payer, idler)).toEqual([UNPAID, EXPIRED]);
    await expectPaidInTime(payer);
  });
});
