import mysql from 'mysql2/promise';
import {
  bodyOf,
  eventually,
  inSeconds,
  type Instance,
  outcomeOf,
  type Resource,
  times,
  until,
  untilTime,
  useShop,
} from '../support/index.js';
import { TcpProxy } from '../topology/tcp-proxy.js';
import { retried, untilStoredAs } from './support.js';

const GRACE_SECONDS = 3;
// The service takes a silence of up to two seconds for no outage.
const OUTAGE_MS = 2100;

const mysqlArgs: string[] = [];
const shop = useShop({
  ownRedis: true,
  ownMysql: mysqlArgs,
  env: { EXPIRY_GRACE_SECONDS: String(GRACE_SECONDS), ORDER_ACK: 'redis' },
});

const storedStatus = async ({ id }: Resource) =>
  (await shop.sql('SELECT status FROM orders WHERE id = ?', [BigInt(id)]))[0].status;

const readiness = async (on: Instance) => (await shop.anonymous.get('/readyz', { on })).status;

/** Two orders that MySQL has, and that fall due together three seconds after `first` is done. */
async function dueSoon(first?: (payer: Resource) => Promise<void>) {
  const sale = await shop.openSale({ stock: 2, paymentGraceSeconds: 0 });
  const orders = await times(2, () => shop.buy(sale));
  await first?.(orders[0]!);
  const expiresAt = inSeconds(3);
  for (const { id } of orders) await bodyOf(shop.admin.patch(`/v1/admin/orders/${id}`, { expiresAt }));
  return { sale, payer: orders[0]!, idler: orders[1]!, expiresAt };
}

/** Version 4 would mean that it had expired first. */
async function expectPaidInTime(order: Resource): Promise<void> {
  const reply = await retried(() => shop.pay(order, { reference: order.id }));
  expect(reply.body).toMatchObject({ status: 'applied', order: { status: 'paid', version: 3 } });
}

const untilReady = () =>
  until(async () =>
    (await Promise.all(shop.instances.filter((on) => on.running).map(readiness))).every((s) => s === 200),
  );

async function isMysqlUp(): Promise<boolean> {
  return (await bodyOf(shop.admin.get('/v1/admin/health'))).mysql === 'up';
}

const untilMysqlIs = (isUp: boolean) => until(async () => (await isMysqlUp()) === isUp);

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

describe('a MySQL that cannot write counts as down, and an order waits for its payment', () => {
  it.each<[string, Block]>([
    ['under super_read_only', byStatements('SET GLOBAL super_read_only = 1', 'SET GLOBAL read_only = 0')],
    ['under a global read lock', byStatements('FLUSH TABLES WITH READ LOCK', 'UNLOCK TABLES')],
    ['under innodb_read_only', () => restartMysql('--innodb-read-only=1').then(() => restartMysql)],
  ])('%s', async (_name, stopWrites) => {
    const { payer, idler, expiresAt } = await dueSoon();
    const allowWrites = await stopWrites();
    try {
      await untilMysqlIs(false);
      expect(outcomeOf(await shop.pay(payer, { reference: payer.id }))).toBe('unavailable');
      await untilTime(expiresAt, 1000);
      expect(await storedStatus(idler)).toBe('pending_payment');
      expect([await isMysqlUp(), await readiness(shop.instance(0))]).toEqual([false, 200]);
    } finally {
      await allowWrites();
    }

    await untilMysqlIs(true);
    await expectPaidInTime(payer);
    await untilStoredAs(shop, idler, 'expired');
  });
});

it('holds every order for the grace after Redis was down for all, since no payment may have reached an instance', async () => {
  const { idler, expiresAt } = await dueSoon();

  await shop.redisServer.kill();
  await Promise.all([untilTime(expiresAt, 500), untilTime(inSeconds(0), OUTAGE_MS)]);
  const stillDownAtMs = Date.now();
  await shop.redisServer.start();

  await untilStoredAs(shop, idler, 'expired');
  expect(Date.parse((await shop.readOrder(idler)).updatedAt) - stillDownAtMs).toBeGreaterThan(GRACE_SECONDS * 1000);
});

it('holds nothing for a payment that is refused with a 4xx', async () => {
  // The deadline comes after the two seconds for which any slow payment is held, and before a refusal's hold would end.
  const { payer, idler } = await dueSoon(async (order) => {
    await bodyOf(shop.pay(order, { reference: 'r', amount: 1 }));
    expect(outcomeOf(await shop.pay(order, { reference: 'r' }))).toBe('idempotency_conflict');
  });

  await untilStoredAs(shop, idler, 'expired');
  expect(await storedStatus(payer)).toBe('expired');
});

describe('one instance of two', () => {
  const proxies = { MySQL: new TcpProxy(), Redis: new TcpProxy() };
  let on: Instance;

  beforeAll(async () => {
    await Promise.all([proxies.MySQL.start(shop.mysqlServer.port), proxies.Redis.start(shop.redisServer.port)]);
    on = await shop.addInstance({
      env: {
        DATABASE_URL: proxies.MySQL.before(shop.env.DATABASE_URL!),
        REDIS_URL: proxies.Redis.before(shop.env.REDIS_URL!),
      },
    });
  }, 120_000);
  afterEach(async () => {
    for (const proxy of Object.values(proxies)) proxy.reopen();
    await untilReady();
  });
  afterAll(() => Object.values(proxies).forEach((proxy) => proxy.close()));

  it.each(['MySQL', 'Redis'] as const)(
    'that is cut off from %s is not ready, and holds only the order whose payment it refused, for as long as that lasts',
    async (server) => {
      const { sale, payer, idler, expiresAt } = await dueSoon();

      proxies[server].refuse();
      expect(outcomeOf(await shop.pay(payer, { reference: payer.id, on }))).toBe('unavailable');

      await untilStoredAs(shop, idler, 'expired');
      // It knows that it is alone only once the other has gone on for a second without it.
      await until(async () => (await readiness(on)) === 503);
      expect([await readiness(shop.instance(0)), await readiness(on)]).toEqual([200, 503]);
      await shop.deleteKeys(await shop.keys(sale));
      await untilTime(expiresAt, (GRACE_SECONDS + 1) * 1000);
      expect(await storedStatus(payer)).toBe('pending_payment');

      proxies[server].reopen();
      const backAtMs = Date.now();
      await untilStoredAs(shop, payer, 'expired');
      expect(Date.parse((await shop.readOrder(payer)).updatedAt) - backAtMs).toBeGreaterThan(GRACE_SECONDS * 1000);
      await eventually(() => shop.expectBalanced(sale));
    },
  );

  it('holds an order whose deadline passes while its payment hangs', async () => {
    const { payer, idler, expiresAt } = await dueSoon();
    // The payment hangs for two seconds, so it is still waiting at the deadline.
    await untilTime(expiresAt, -1600);

    proxies.MySQL.silence();
    expect(outcomeOf(await shop.pay(payer, { reference: payer.id, on }))).toBe('unavailable');

    await untilStoredAs(shop, idler, 'expired');
    await expectPaidInTime(payer);
  });

  it("leaves a hold that outlasts that instance and all of Redis's data", async () => {
    const { payer, idler } = await dueSoon();
    proxies.MySQL.refuse();
    expect(outcomeOf(await shop.pay(payer, { reference: payer.id, on }))).toBe('unavailable');

    await on.kill();
    await until(async () => (await shop.sql('SELECT 1 FROM payment_holds WHERE order_id = ?', [BigInt(payer.id)]))[0]);
    await shop.redis.flushall();

    await untilStoredAs(shop, idler, 'expired');
    await expectPaidInTime(payer);
  });
});
