import { setTimeout as sleep } from 'node:timers/promises';
import mysql from 'mysql2/promise';
import { deliverTo, stripe, tradeFor, wechat } from '../integrate/providers.js';
import {
  bodyOf,
  type Instance,
  type ReleasedFormat,
  type Reply,
  type Resource,
  saleBody,
  type Shop,
  times,
  until,
} from '../support/index.js';
import { TcpProxy } from '../topology/tcp-proxy.js';
import type { History } from './history.js';

const BUY_EVERY_MS = 25;

export type Takeover = Awaited<ReturnType<typeof takeOver>>;

/**
 * An upgrade in which all that can go wrong does. Of two older processes, one is frozen, and one loses MySQL and sells
 * on. Both come back after the migration. From format 2, the first boot is also killed halfway, and two more start at once.
 * It gives what it saw, and leaves the new instances running.
 */
export async function takeOver(shop: Shop, history: History, release: ReleasedFormat) {
  const mysqlUrl = shop.env.DATABASE_URL!;
  const proxy = new TcpProxy();
  await proxy.start(Number(new URL(mysqlUrl).port));
  try {
    // With no grace of their own, only the new release can keep an order from expiring.
    const env = { ORDER_ACK: 'redis', EXPIRY_GRACE_SECONDS: '0' };
    const [cutOff, frozen] = await Promise.all([
      shop.addInstance({ release, env: { ...env, DATABASE_URL: proxy.before(mysqlUrl) } }),
      shop.addInstance({ release, env, role: 'api' }),
    ]);
    const postponeRefunds = release === 2 ? await payForRefunds(shop) : async () => [];
    const [beside] = await Promise.all([tryBesideOlder(shop), history.make()]);
    const postponed = await postponeRefunds();
    const sales = await times(3, () => openBusySale(shop));
    const hurried = await shop.openSale({ paymentWindowSeconds: 1 });
    const patient = await shop.openSale();
    const held = await times(3, () => shop.buy(patient));

    frozen.signal('SIGSTOP');
    proxy.refuse();
    const backlog = await times(30, (n) => shop.buy(sales[n % sales.length]!));
    const dueMeanwhile = await shop.buy(hurried);
    if (release === 2) await leaveMarksBehind(shop, sales[1]!, sales[2]!);
    if (release === 2) await leaveHolds(shop, held);
    const storedOfBacklog = await shop.sql('SELECT id FROM orders WHERE id IN (?)', [
      backlog.map(({ id }) => BigInt(id)),
    ]);

    const stopBuying = keepBuying(shop, sales[0]!, cutOff);
    if (release === 2) await killBootHalfway(shop);
    const instances = await times(release === 2 ? 2 : 1, () => shop.addInstance());
    const soldMeanwhile = await stopBuying();

    const whileCutOff = await shop.tryBuy(sales[0]!, undefined, { on: cutOff });
    const whileFrozen = shop.tryBuy(sales[0]!, undefined, { on: frozen });
    frozen.signal('SIGCONT');
    proxy.reopen();
    const afterwards = await Promise.all([cutOff, frozen].map((on) => tryToSell(shop, sales[0]!, backlog[0]!, on)));
    const olderReplies = [whileCutOff, await whileFrozen, ...afterwards.flat()];
    await Promise.all([cutOff.kill(), frozen.kill()]);

    return {
      beside,
      postponed,
      sales,
      backlog,
      storedOfBacklog,
      dueMeanwhile,
      held,
      soldMeanwhile,
      olderReplies,
      instances,
    };
  } finally {
    proxy.close();
  }
}

async function tryBesideOlder(shop: Shop) {
  const readSchema = () =>
    shop.sql(
      'SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY 1, 2',
    );
  const schemaBefore = await readSchema();
  const [boot, command] = await Promise.all([
    shop.addInstance().then(
      () => 'it started',
      (error: Error) => error.message,
    ),
    shop.cli(['audit']),
  ]);
  return { boot, command, schemaBefore, schemaAfter: await readSchema() };
}

async function openBusySale(shop: Shop): Promise<Resource> {
  const sale = await shop.openSale({ stock: 1_000_000 });
  for (const _ of [1, 2]) await shop.buy(sale);
  await shop.untilPersisted(sale);
  return sale;
}

/** Gives a function that has their refunds postponed, as while a process of format 1 held a lease on ids. */
async function payForRefunds(shop: Shop): Promise<() => Promise<Resource[]>> {
  const sale = await shop.openSale({ price: 1000 });
  const orders = [await shop.buy(sale), await shop.buy(sale)];
  const [part, failing] = [tradeFor(orders[0]!), tradeFor(orders[1]!)];
  await deliverTo(shop, [wechat.paid(part), stripe.paid(failing), stripe.refunded(failing)]);
  return async () => {
    await shop.sql('UPDATE stored_format SET format = 1');
    await shop.sql('UPDATE id_nodes SET leased_until = ? ORDER BY node DESC LIMIT 1', [Date.now() + 600_000]);

    const later = { created: Math.floor(Date.now() / 1000) + 5 };
    await deliverTo(shop, [wechat.refunded(part, 300), stripe.refundFailed(failing, 1000, later)]);
    expect(await shop.sql('SELECT id FROM postponed_refunds')).toHaveLength(2);
    return orders;
  };
}

/** As where a process of format 1 had made the last commit, or the last trim. */
async function leaveMarksBehind(shop: Shop, inMysql: Resource, inRedis: Resource): Promise<void> {
  await shop.sql("UPDATE ledgers SET history_mark = '1.1.1' WHERE sale_id = ?", [inMysql.id]);
  await shop.redis.hset(`${shop.prefix}:{${inRedis.id}}:meta`, 'flushedMark', '1.1.1');
}

/** For two hours, as format 2 stored them: one in MySQL, and one in Redis that has been renewed since MySQL got it. */
async function leaveHolds(shop: Shop, [inMysql, inRedis]: Resource[]): Promise<void> {
  const untilMs = Date.now() + 7_200_000;
  const rows = [
    [BigInt(inMysql!.id), untilMs],
    [BigInt(inRedis!.id), Date.now() + 1000],
  ];
  await shop.sql('INSERT INTO payment_holds (order_id, held_until) VALUES ?', [rows]);
  await shop.redis.zadd(`${shop.prefix}:{_payments}:holds`, untilMs, inRedis!.id);
}

/** Gives a function that stops it, and gives the orders that were acknowledged. */
function keepBuying(shop: Shop, sale: Resource, on: Instance): () => Promise<Resource[]> {
  let isStopping = false;
  const buying = (async () => {
    const orders: Resource[] = [];
    while (!isStopping && on.running) {
      const { status, body } = await shop.tryBuy(sale, undefined, { on });
      if (status === 201) orders.push(body);
      await sleep(BUY_EVERY_MS);
    }
    return orders;
  })();
  return () => {
    isStopping = true;
    return buying;
  };
}

/** An open transaction holds the migration up at a table that it alters after others. */
async function killBootHalfway(shop: Shop): Promise<void> {
  const reader = await mysql.createConnection(shop.env.DATABASE_URL!);
  try {
    await reader.query('START TRANSACTION');
    await reader.query('SELECT 1 FROM id_nodes LIMIT 1');
    const killed = expect(shop.addInstance()).rejects.toThrow('exited at start');
    const altering = `SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'ALTER TABLE id_nodes%'`;
    await until(async () => (await shop.sql(altering)).length > 0, 60_000);
    await shop.instances.at(-1)!.kill();
    await killed;
  } finally {
    await reader.end();
  }
}

/** All the ways in which a process could acknowledge a change to a sale, also after Redis has lost it. */
async function tryToSell(shop: Shop, sale: Resource, order: Resource, on: Instance): Promise<Reply[]> {
  const [current] = shop.instances.slice(-1);
  const lost = await bodyOf(shop.admin.post('/v1/admin/sales', saleBody(), { on: current }));
  await shop.deleteKeys(await shop.keys(lost));
  return Promise.all([
    shop.tryBuy(lost, undefined, { on }),
    shop.tryBuy(sale, undefined, { on }),
    shop.cancel(order, { on }),
    shop.pay(order, { on }),
    shop.admin.post('/v1/admin/sales', saleBody(), { on }),
  ]);
}
