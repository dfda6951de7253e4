import type * as client from '../../src/client/index.js';
import {
  ADMIN_TOKEN,
  bodyOf,
  eventually,
  type Instance,
  releasePath,
  saleBody,
  signToken,
  SKU,
  tally,
  times,
  until,
  useShop,
} from '../support/index.js';
import { Crowd } from './crowd.js';
import { History, LEGACY_NAMES } from './history.js';
import { LEGACY_SETTINGS } from './legacies.js';

// One story: each test goes on from where the one before it stopped.
const shop = useShop({ instances: [{ release: true }, { release: true }], env: LEGACY_SETTINGS });
const history = new History(shop);

beforeAll(() => history.make());

/** Runs the steps while a crowd buys in a sale that the release has made, and then holds the books to its replies. */
async function underLoad(...steps: (() => Promise<unknown>)[]): Promise<void> {
  const on = shop.instances.find(({ running, options }) => running && options.release)!;
  const sale = await bodyOf(shop.admin.post('/v1/admin/sales', saleBody({ stock: 1_000_000 }), { on }));
  const crowd = new Crowd(shop, sale);
  try {
    await crowd.untilMoreAreServed();
    for (const step of steps) {
      await step();
      await crowd.untilMoreAreServed();
    }
  } finally {
    await crowd.stop();
  }

  await shop.expectBalanced(sale);
  const summaryOf = ({ id, buyerId, status, version, metadata }: any) =>
    [id, buyerId, status, version, metadata.n].join();
  const stored = await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}&limit=1000`);
  expect(stored.map(summaryOf).sort()).toEqual(crowd.told.map(summaryOf).sort());
  const events = await shop.admin.list(`/v1/admin/events?saleId=${sale.id}&limit=1000`);
  expect(events).toHaveLength(stored.reduce((sum, { version }) => sum + version, 0));
}

async function stopCleanly(instance: Instance): Promise<void> {
  expect(await instance.stop()).toMatchObject({ code: 0 });
}

describe('beside the release', () => {
  it('takes the place of one instance in the middle of a sale, and loses nothing', () =>
    underLoad(
      () => shop.addInstance(),
      () => stopCleanly(shop.instance(0)),
    ));

  it('sells each unit of a scarce sale once', async () => {
    const sale = await shop.openSale({ stock: 20 });

    const replies = await times(100, (n) => shop.tryBuy(sale, undefined, { on: shop.instance(1 + (n % 2)) }));

    expect(tally(replies)).toEqual({ 201: 20, sold_out: 80 });
    await shop.expectBalanced(sale);
  });

  it('reads everything as it was, and so does the release, whose audit is clean', async () => {
    await history.expectAsItWas({ on: shop.instance(1) });
    await history.expectAsItWas({ on: shop.instance(2) });
    expect(await shop.cli(['audit'], {}, { release: true })).toMatchObject({ code: 0 });
  });

  it('goes on selling when the last instance of the release stops', () =>
    underLoad(() => stopCleanly(shop.instance(1))));
});

describe('after the release has stopped', () => {
  it('reads everything as it was', () => history.expectAsItWas());

  it("rebuilds the open sales from the release's rows when Redis has lost them", async () => {
    const keys = await Promise.all(history.sales.map((sale) => shop.keys(sale)));
    expect(keys.flat()).not.toEqual([]);

    await shop.deleteKeys(keys.flat());

    await eventually(() => history.expectAsItWas());
  });

  it.each(LEGACY_NAMES)('carries on with %s', (name) => history.carryOn(name));

  it('serves the released client', async () => {
    const { AdminClient, BuyerClient }: typeof client = await import(releasePath('dist/src/client/index.js'));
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
    expect(await shop.cli(['audit'])).toMatchObject({ code: 0 });
  });
});
