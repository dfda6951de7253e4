import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  bodyOf,
  eventually,
  type Instance,
  outcomeOf,
  SKU,
  tally,
  times,
  unique,
  until,
  useShop,
} from '../support/index.js';

const shop = useShop({
  instances: [{ role: 'api', args: ['--processes', '2'], env: { ADMIN_PORT: '0' } }, { role: 'worker' }],
  ownRedis: true,
  ownMysql: true,
  env: { ORDER_ACK: 'redis' },
});

const scrape = (on: Instance): Promise<string> => bodyOf(shop.admin.get('/metrics', { on }));

/** The values of a metric's series that have this label. */
function valuesOf(text: string, name: string, label = ''): number[] {
  const lines = text.split('\n').filter((line) => line.split(/[{ ]/)[0] === name && line.includes(label));
  return lines.map((line) => Number(line.split(' ').at(-1)));
}

const totalOf = (text: string, name: string, label?: string) => valuesOf(text, name, label).reduce((a, b) => a + b, 0);

/** A scrape leaves out the refunds due if MySQL takes over a second to count them. */
const scrapeWithRefunds = (on: Instance) =>
  until(async () => {
    const text = await scrape(on);
    return valuesOf(text, 'flashsale_refunds_due').length > 0 ? text : undefined;
  });

it('shows every process on the port in each scrape, under labels that no request can add to', async () => {
  const sale = await shop.openSale({ stock: 5, paymentWindowSeconds: 1 });
  const seriesOf = (text: string) => text.match(/^flashsale_\S+/gm)!.sort();
  const before = await scrapeWithRefunds(shop.instance(0));
  // More than one connection, so that both processes take part.
  const replies = await times(30, (n) => shop.tryBuy(sale, `buyer-${n}`));
  await times(5, () => shop.tryBuy({ ...sale, id: unique('made-up') }));
  const { 201: created = 0, sold_out: soldOut = 0 } = tally(replies);

  for (const text of await times(4, () => scrapeWithRefunds(shop.instance(0)))) {
    expect(valuesOf(text, 'nodejs_eventloop_lag_p99_seconds')).toHaveLength(2);
    const results = ['created', 'sold_out', 'not_found'];
    expect(results.map((result) => totalOf(text, 'flashsale_purchases_total', `"${result}"`))).toEqual([
      created,
      soldOut,
      5,
    ]);
    expect(totalOf(text, 'flashsale_purchase_duration_seconds_bucket', '+Inf')).toBe(35);
    expect(totalOf(text, 'flashsale_purchase_duration_seconds_count', 'accepted')).toBe(created);
    expect(valuesOf(text, 'flashsale_open_sales')).toEqual([1]);
    expect(seriesOf(text)).toEqual(seriesOf(before));
  }
  await eventually(async () => {
    const text = (await scrape(shop.instance(0))) + (await scrape(shop.instance(1)));
    expect(totalOf(text, 'flashsale_events_total', 'order.expired')).toBe(created);
    expect(totalOf(text, 'flashsale_expiry_lag_seconds_count')).toBeGreaterThan(0);
  });
});

it('is served on ADMIN_PORT too, which the processes share', async () => {
  const on = { url: shop.instance(0).adminUrl! };

  expect(on.url).not.toBe(shop.url);
  for (const text of await times(4, () => bodyOf(shop.admin.get('/metrics', { on })))) {
    expect(valuesOf(text, 'nodejs_eventloop_lag_p99_seconds')).toHaveLength(2);
  }
});

it('has every metric that the alert rules and the manual name', async () => {
  const text = await scrapeWithRefunds(shop.instance(1));
  for (const file of ['ops/alerts.yml', 'docs/monitoring.md']) {
    const names = readFileSync(join(import.meta.dirname, '../..', file), 'utf8').match(/\b(flashsale|nodejs)_\w+/g)!;
    expect(names.filter((name) => valuesOf(text, name).length === 0)).toEqual([]);
  }
});

it('shows the backlog and the overdue orders of a dead worker', async () => {
  const sale = await shop.openSale({ paymentWindowSeconds: 1 });
  await shop.instance(1).kill();
  await times(3, () => shop.buy(sale));

  await eventually(async () => {
    const text = await scrape(shop.instance(0));
    expect(valuesOf(text, 'flashsale_backlog_changes')).toEqual([3]);
    expect(totalOf(text, 'flashsale_expiry_overdue_seconds')).toBeGreaterThan(0);
  });
});

it("answers while MySQL is down, and takes the shop's key but not a revoked one", async () => {
  const newKey = () => bodyOf(shop.admin.post('/v1/admin/keys', { name: 'shop', role: 'shop' }));
  const [sale, key, revoked] = await Promise.all([shop.openSale(), newKey(), newKey()]);
  const health = () => bodyOf(shop.withToken(key.token).get('/v1/admin/health'));
  const buy = ({ token }: any) =>
    shop.withToken(token).post(`/v1/admin/sales/${sale.id}/orders`, { buyerId: unique('buyer'), sku: SKU });
  // On several connections, so that both processes have seen the keys.
  await eventually(async () => {
    const replies = await times(8, () => shop.withToken(key.token).get('/v1/admin/health'));
    expect(replies.map(({ body }) => body)).toEqual(Array(8).fill({ redis: 'up', mysql: 'up', backlog: 3, parked: 0 }));
  });

  await shop.mysqlServer.kill();
  // What an instance that can still reach MySQL does when it revokes a key.
  await shop.redis.sadd(`${shop.prefix}:revoked-keys`, revoked.id);

  await eventually(async () => expect(await health()).toMatchObject({ redis: 'up', mysql: 'down' }));
  expect(outcomeOf(await buy(key))).toBe(201);
  await eventually(async () => expect(outcomeOf(await buy(revoked))).toBe('unauthorized'));
  await eventually(async () => expect(valuesOf(await scrape(shop.instance(0)), 'flashsale_mysql_up')).toEqual([0]));

  await shop.redisServer.kill();
  await eventually(async () =>
    expect(await bodyOf(shop.admin.get('/v1/admin/health'))).toMatchObject({ redis: 'down', mysql: 'down' }),
  );
  expect(valuesOf(await scrape(shop.instance(0)), 'flashsale_ready')).toEqual([0]);
});
