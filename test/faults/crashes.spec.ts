import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import {
  bodyOf,
  eventually,
  type Instance,
  type Resource,
  signToken,
  SKU,
  times,
  until,
  useShop,
} from '../support/index.js';
import {
  holdFlushes,
  rejectOrdersOf,
  retriedInOutage,
  sortedIds,
  storedIds,
  untilStartIsAnnounced,
  untilStoredAs,
} from './support.js';

// They start together on an empty database.
const shop = useShop({
  emptyDatabase: true,
  ownRedis: true,
  instances: [{ role: 'api' }, { role: 'worker' }, { role: 'worker' }],
  env: { ORDER_ACK: 'redis' },
});

/** Leaves one worker at work, so that the test knows whose flush it sees. The other is frozen until `wake`. */
async function withOneWorker(): Promise<{ worker: Instance; wake: () => void }> {
  const [worker, standby] = [shop.instance(1), shop.instance(2)];
  await Promise.all([worker, standby].filter(({ running }) => !running).map((instance) => instance.start()));
  await untilStartIsAnnounced(shop);
  standby.signal('SIGSTOP');
  return { worker, wake: () => standby.signal('SIGCONT') };
}

const createdCount = async (saleId: string) =>
  Number((await shop.sql('SELECT SUM(created) AS count FROM sale_seconds WHERE sale_id = ?', [saleId]))[0].count);

it('runs each migration once when instances start together', async () => {
  const rows = await shop.sql('SELECT COUNT(*) AS runs FROM migrations GROUP BY name');

  expect(new Set(rows.map(({ runs }: { runs: number }) => runs))).toEqual(new Set([1]));
});

describe('every 201 is in MySQL once, and another worker takes over', () => {
  it('when a worker is killed between the writes of a flush and its commit', async () => {
    const sale = await shop.openSale({ paymentWindowSeconds: 2 });
    const { worker, wake } = await withOneWorker();
    const accept = await rejectOrdersOf(shop, 'killed');
    const flushes = await holdFlushes(shop);
    const orders = [await shop.buy(sale, 'killed'), ...(await times(4, () => shop.buy(sale)))];
    await flushes.untilOneWaits();

    await worker.kill();
    await flushes.release();
    expect(await storedIds(shop, sale)).toEqual([]);
    await accept();
    wake();

    for (const order of orders) await untilStoredAs(shop, order, 'expired');
    expect(await createdCount(sale.id)).toBe(5);
    expect(await shop.stock(sale)).toMatchObject({ available: 10 });
    await shop.expectBalanced(sale);
  });

  it('when a worker is killed between the commit and the trim of the outbox', async () => {
    const sale = await shop.openSale();
    const { worker, wake } = await withOneWorker();
    const flushes = await holdFlushes(shop);
    const order = await shop.buy(sale);
    await flushes.untilOneWaits();
    await shop.redis.call('CLIENT', 'PAUSE', 30_000, 'WRITE');
    await flushes.release();
    await untilStoredAs(shop, order, 'pending_payment');

    await worker.kill();
    // Redis drops the paused commands of a client that has gone.
    await shop.redis.ping();
    await shop.redis.call('CLIENT', 'UNPAUSE');
    expect(await shop.redis.xlen(`${shop.prefix}:{${sale.id}}:outbox`)).toBe(1);
    wake();

    await shop.expectBalanced(sale);
    expect(await storedIds(shop, sale)).toEqual([order.id]);
    expect(await createdCount(sale.id)).toBe(1);
  });

  it('when a worker falls silent after sending a whole flush, which MySQL then commits by itself', async () => {
    const sale = await shop.openSale();
    const { worker, wake } = await withOneWorker();
    const flushes = await holdFlushes(shop);
    const order = await shop.buy(sale);
    await flushes.untilOneWaits();

    worker.signal('SIGSTOP');
    try {
      await flushes.release();
      await untilStoredAs(shop, order, 'pending_payment');
      expect((await shop.pay(order)).body).toMatchObject({ status: 'applied' });
    } finally {
      worker.signal('SIGCONT');
      wake();
    }

    expect(await createdCount(sale.id)).toBe(1);
    await shop.expectBalanced(sale);
  });

  it('when a worker falls silent between the steps of a flush, as if its machine had died', async () => {
    const sale = await shop.openSale();
    const { worker, wake } = await withOneWorker();
    const accept = await rejectOrdersOf(shop, 'silent');
    const flushes = await holdFlushes(shop);
    const order = await shop.buy(sale, 'silent');
    await flushes.untilOneWaits();

    // Unlike a kill, this leaves its connections open, and MySQL holds its locks.
    worker.signal('SIGSTOP');
    try {
      await flushes.release();
      wake();
      await accept();
      await untilStoredAs(shop, order, 'pending_payment');
    } finally {
      worker.signal('SIGCONT');
    }

    expect((await retriedInOutage(() => shop.pay(order, { reference: 'r' }))).body).toMatchObject({
      status: 'applied',
    });
    expect(await createdCount(sale.id)).toBe(1);
    await shop.expectBalanced(sale);
  });
});

describe('an API instance', () => {
  let instance: Instance;
  const start = async () => {
    const env = { ORDER_ACK: 'mysql', SHUTDOWN_DELAY_SECONDS: '4' };
    instance = await shop.addInstance({ role: 'api', env });
  };

  it('that is killed between taking a unit and answering leaves one order, which the retry finds', async () => {
    await start();
    const sale = await shop.openSale({ stock: 1 });
    const flushes = await holdFlushes(shop);
    const firstTry = shop.tryBuy(sale, 'alice', { key: 'k', on: instance }).catch(() => undefined);
    await flushes.untilOneWaits();

    await instance.kill();
    await flushes.release();

    expect((await firstTry)?.status).not.toBe(201);
    const retry = await shop.tryBuy(sale, 'alice', { key: 'k' });
    expect(retry).toMatchObject({ status: 201, headers: { 'idempotent-replayed': 'true' } });
    await shop.expectBalanced(sale);
    expect(await storedIds(shop, sale)).toEqual([retry.body.id]);
  });

  it('fails /readyz on SIGTERM, serves on through its delay, finishes its requests, and exits with 0', async () => {
    await start();
    const sale = await shop.openSale();
    const slow = slowPurchase(instance, sale);

    const stopped = instance.stop();
    await until(async () => (await shop.anonymous.get('/readyz', { on: instance })).status === 503);
    const duringDelay = await bodyOf(shop.tryBuy(sale, 'alice', { on: instance }));
    await until(() => isRefusingConnections(instance));
    const afterClosing = await slow.finish();

    expect(await stopped).toMatchObject({ code: 0 });
    expect(await storedIds(shop, sale)).toEqual(sortedIds([duringDelay, afterClosing]));
  });

  it('ends on SIGTERM while its flush is stuck, and leaves the order to a worker', async () => {
    instance = await shop.addInstance({ role: 'api', env: { ORDER_ACK: 'mysql' } });
    const sale = await shop.openSale();
    const flushes = await holdFlushes(shop);
    const buying = shop.tryBuy(sale, 'alice', { on: instance });
    await flushes.untilOneWaits();

    const stopped = await instance.stop().finally(flushes.release);

    expect(stopped).toMatchObject({ code: 0 });
    expect((await buying).status).toBe(503);
    await eventually(async () => expect(await storedIds(shop, sale)).toHaveLength(1));
  });
});

/** A purchase whose headers have been sent, and whose body follows on `finish`. */
function slowPurchase({ url }: Instance, sale: Resource) {
  const body = JSON.stringify({ sku: SKU });
  const headers = {
    authorization: `Bearer ${signToken({ sub: 'bob' })}`,
    'content-type': 'application/json',
    'content-length': body.length,
  };
  const request = httpRequest(`${url}/v1/sales/${sale.id}/orders`, { method: 'POST', headers });
  const responded = once(request, 'response');
  request.flushHeaders();
  return {
    async finish() {
      request.end(body);
      return (await json((await responded)[0])) as Resource;
    },
  };
}

function isRefusingConnections({ url }: Instance): Promise<boolean> {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => false,
      () => true,
    )
    .finally(() => socket.destroy());
}
