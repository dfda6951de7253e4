import type * as client from '../../src/client/index.js';
import {
  ADMIN_TOKEN,
  bodyOf,
  eventually,
  inSeconds,
  type ReleasedFormat,
  releasePath,
  saleBody,
  signToken,
  SKU,
  until,
  useShop,
} from '../support/index.js';
import { Crowd } from './crowd.js';
import { History } from './history.js';
import { LEGACY_SETTINGS } from './legacies.js';
import { type Takeover, takeOver } from './takeover.js';

/** An older release takes seconds to boot, so all of these look at one upgrade. */
export function testUpgradeFrom(release: ReleasedFormat): void {
  const shop = useShop({ instances: 0, env: { ...LEGACY_SETTINGS, EXPIRY_GRACE_SECONDS: '300' } });
  const history = new History(shop, release);
  let seen: Takeover;

  beforeAll(async () => {
    seen = await takeOver(shop, history, release);
  }, 300_000);

  it('is refused beside an older process, with the step to take and nothing altered', () => {
    expect(seen.beside.boot).toMatch(/an older release is running.*Stop all of its processes/);
    expect(seen.beside.schemaAfter).toEqual(seen.beside.schemaBefore);
  });

  it('has a command say what to do before the migration', () => {
    expect(seen.beside.command).toMatchObject({ code: 1, stderr: expect.stringContaining('run "flashsale serve"') });
  });

  it('keeps the backlog in Redis, and all that an older process sold during the migration', async () => {
    expect(seen.storedOfBacklog).toEqual([]);
    expect(seen.soldMeanwhile).not.toEqual([]);

    for (const sale of seen.sales) await shop.expectBalanced(sale);

    const stored = await shop.sql("SELECT id FROM orders WHERE status = 'pending_payment'");
    const acknowledged = [...seen.backlog, ...seen.soldMeanwhile].map(({ id }) => ({ id }));
    expect(stored).toEqual(expect.arrayContaining(acknowledged));
  });

  it('lets an older process that was frozen or cut off change no sale', () => {
    expect(seen.olderReplies.filter(({ status }) => status < 500)).toEqual([]);
  });

  it('lets no older release boot', async () => {
    await expect(shop.addInstance({ release })).rejects.toThrow(/run.a.newer/);
  });

  it('expires no order for the time without a service', async () => {
    const { dueMeanwhile } = seen;
    const madeSince = await shop.buy(await shop.openSale({ paymentWindowSeconds: 1 }));

    await shop.untilOrderIs(madeSince, 'expired');

    expect(await shop.readOrder(dueMeanwhile)).toMatchObject({ status: 'pending_payment' });
  });

  it('expires an older order in its time', () => shop.outlast(seen.backlog[1]!));

  it('reads everything as it was', () => history.expectAsItWas());

  it('rebuilds the open sales from the older rows when Redis has lost them', async () => {
    const keys = await Promise.all(history.sales.map((sale) => shop.keys(sale)));
    expect(keys.flat()).not.toEqual([]);

    await shop.deleteKeys(keys.flat());

    await eventually(() => history.expectAsItWas());
  });

  it.each(history.names)('carries on with %s', (name) => history.carryOn(name));

  it('gives an older sale new rules at once, counting the orders that it has', async () => {
    const [sale, order] = [seen.sales[2]!, seen.backlog[2]!];
    const salePath = `/v1/admin/sales/${sale.id}`;
    const rules = { carts: true, limitPerBuyer: null, groups: [{ id: 'phones', limitPerBuyer: 2 }] };
    await bodyOf(shop.admin.patch(salePath, rules));
    await bodyOf(shop.admin.put(`${salePath}/items/${SKU}`, { group: 'phones' }));
    await bodyOf(shop.admin.put(`${salePath}/items/TWIN`, { price: 1, stockOf: SKU, group: 'phones' }));

    const refusal = await shop.tryBuyCart(sale, order.buyerId, { [SKU]: 1, TWIN: 1 });

    expect(refusal.body).toMatchObject({ limit: 'group', sku: 'TWIN' });
    await shop.buyCart(sale, 'new', { [SKU]: 1, TWIN: 1 });
    await shop.rebuild(sale);
    await shop.expectBalanced(sale);
  });

  it('serves the released client', async () => {
    const { AdminClient, BuyerClient }: typeof client = await import(
      releasePath('dist/src/client/index.js', { release })
    );
    const admin = new AdminClient({ baseUrl: shop.url, token: ADMIN_TOKEN });
    const buyer = new BuyerClient({ baseUrl: shop.url, token: signToken({ sub: 'old-client' }) });
    const dataOf = async <T>(pending: Promise<client.Result<T>>) => {
      const result = await pending;
      if (!result.ok) throw new Error(result.problem.detail);
      return result.data;
    };

    const sale = await dataOf(admin.createSale(saleBody({ stock: 2 }) as client.NewSale));
    expect(await dataOf(buyer.getSale(sale.id))).toMatchObject({ status: 'live' });
    const cancelled = await dataOf(buyer.buy(sale.id, { sku: SKU }));
    expect(await buyer.buy(sale.id, { sku: SKU })).toMatchObject({ problem: { code: 'limit_reached' } });
    await dataOf(admin.cancelOrder(cancelled.id));
    const { id, amount, currency } = await dataOf(buyer.buy(sale.id, { sku: SKU }));
    const payment = await dataOf(admin.recordPayment(id, { provider: 'bank', reference: 'r', amount, currency }));
    await dataOf(admin.recordRefund(payment.id, { restock: true }));

    const { data: orders } = await dataOf(buyer.listOrders({ saleId: sale.id }));
    expect(orders).toMatchObject([{ status: 'refunded' }, { status: 'cancelled' }]);
    await until(async () => (await dataOf(buyer.listInbox())).data.find(({ type }) => type === 'order.paid'));
    expect((await dataOf(admin.listEvents({ saleId: sale.id, type: 'order.created' }))).data).toHaveLength(2);
    expect((await dataOf(admin.getStock(sale.id))).items).toMatchObject([{ total: 2, available: 2 }]);
  });

  it('has a clean audit', async () => {
    for (const sale of history.sales) await shop.expectBalanced(sale);
    if (release === 2) expect(await shop.cli(['audit'])).toMatchObject({ code: 0 });
  });

  // The rest is the same from any format, or only format 2 has it.
  if (release === 1) return;

  it('runs each migration once, though a boot was killed and two started together', async () => {
    expect(await shop.sql('SELECT name FROM migrations GROUP BY name HAVING COUNT(*) > 1')).toEqual([]);
    expect(seen.instances.map(({ running }) => running)).toEqual([true, true]);
  });

  it('keeps the holds that were stored in MySQL or in Redis, until their end', async () => {
    const [inMysql, inRedis, unheld] = seen.held;
    const sale = { id: unheld!.saleId };

    await shop.moveClockTo(inSeconds(3600), { sale });
    await shop.untilOrderIs(unheld!, 'expired');
    for (const order of [inMysql!, inRedis!]) expect((await shop.readOrder(order)).status).toBe('pending_payment');

    await shop.moveClockTo(inSeconds(7200), { sale });
    for (const order of [inMysql!, inRedis!]) await shop.untilOrderIs(order, 'expired');
  });

  it('applies the refunds that were postponed', async () => {
    const [part, failing] = await Promise.all(seen.postponed.map((order) => shop.readOrder(order)));

    expect(part!.payments).toMatchObject([{ status: 'applied', refundedAmount: 300 }]);
    expect(failing!.payments).toMatchObject([{ status: 'refund_due', reason: 'refund_failed' }]);
    expect(await shop.sql('SELECT id FROM postponed_refunds')).toEqual([]);
  });

  it('then lets an instance stop in the middle of a sale, and loses nothing', async () => {
    const sale = await shop.openSale({ stock: 1_000_000 });
    const crowd = new Crowd(shop, sale);
    try {
      await crowd.untilMoreAreServed();
      expect(await seen.instances[0]!.stop()).toMatchObject({ code: 0 });
      await crowd.untilMoreAreServed();
    } finally {
      await crowd.stop();
    }

    await shop.expectBalanced(sale);
    const summaryOf = ({ id, buyerId, status, version, metadata }: any) =>
      [id, buyerId, status, version, metadata.n].join();
    const stored = await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}&limit=1000`);
    expect(stored.map(summaryOf).sort()).toEqual(crowd.told.map(summaryOf).sort());
    const events = await shop.admin.list(`/v1/admin/events?saleId=${sale.id}&limit=1000`);
    expect(events.filter(({ type }) => type.startsWith('order.'))).toHaveLength(
      stored.reduce((sum, { version }) => sum + version, 0),
    );
  });
}
