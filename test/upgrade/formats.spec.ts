import { LocalServer } from '../integrate/local-server.js';
import { bodyOf, inSeconds, outcomeOf, type Resource, saleBody, SKU, useShop } from '../support/index.js';

// One story: each test goes on from where the one before it stopped.
const shop = useShop({ instances: [{ release: true }], env: { WEBHOOK_ALLOW_PRIVATE: 'true' } });
let sale: Resource, order: Resource;

const cancelWithReason = () =>
  shop.admin.post(`/v1/admin/orders/${order.id}/cancel`, { reason: 'Wrong price' }, { on: shop.instance(1) });

/** In place of the ten minutes that the leases of the release still run. */
const endOlderLeases = () =>
  shop.sql('UPDATE id_nodes SET leased_until = 0, marked_until = 0 WHERE marked_until <> leased_until');

async function expectRefused(): Promise<void> {
  const { status, body } = await cancelWithReason();
  expect({ status, code: body.code }).toEqual({ status: 409, code: 'invalid_state' });
  expect(body.detail).toMatch(/upgrade.* \d+ s/);
  expect(await shop.readOrder(order)).toMatchObject({ status: 'pending_payment', version: 1 });
}

beforeAll(async () => {
  sale = await shop.openSale();
  order = await shop.buy(sale);
  await shop.addInstance();
});

it('refuses a new field while a process of the release runs, and changes nothing', expectRefused);

it('refuses every other new rule too, and takes a plain edit', async () => {
  const on = { on: shop.instance(1) };
  const salePath = `/v1/admin/sales/${sale.id}`;

  const replies = [
    await shop.admin.post('/v1/admin/sales', saleBody({ carts: true }), on),
    // The release would send a rehearsal's events to the shop's real endpoints, and real ones to a rehearsal's.
    await shop.admin.post('/v1/admin/sales', saleBody({ test: true }), on),
    await shop.admin.post('/v1/admin/webhooks', { url: (await LocalServer.start()).url, test: true }, on),
    await shop.admin.patch(salePath, { access: [{ code: 'FANCLUB27' }] }, on),
    await shop.admin.patch(salePath, { groups: [{ id: 'runner' }] }, on),
    await shop.admin.patch(salePath, { room: { admitPerSecond: 10 } }, on),
    await shop.admin.patch(salePath, { line: 'waitlist', challenge: 'work' }, on),
    await shop.admin.put(`${salePath}/items/${SKU}`, { endsAt: inSeconds(600) }, on),
    await shop.admin.put(`${salePath}/items/TWIN`, { price: 1, stockOf: SKU }, on),
    await shop.admin.patch(`/v1/admin/orders/${order.id}`, { checkoutAdjustment: 800 }, on),
    await shop.admin.post(`${salePath}/cancel-unpaid`, { reason: 'Wrong price' }, on),
  ];

  expect(replies.map(outcomeOf)).toEqual(replies.map(() => 'invalid_state'));
  expect(outcomeOf(await shop.admin.patch(salePath, { limitPerBuyer: 3, access: [], carts: false }, on))).toBe(200);
});

it('refuses a new field also once that process has stopped, since one that is cut off sells until its lease ends', async () => {
  await shop.instance(0).stop();

  await expectRefused();
});

it('lets a shop go back until then', async () => {
  await shop.instance(0).start();

  await shop.buy(sale, 'back', { on: shop.instance(0) });

  expect(await shop.cli(['audit'], {}, { release: true })).toMatchObject({ code: 0 });
  await shop.instance(0).stop();
});

it('stores the new field once the leases have ended, and raises only that sale', async () => {
  const plain = await shop.openSale();
  await endOlderLeases();

  expect(await bodyOf(cancelWithReason())).toMatchObject({ status: 'cancelled', cancelReason: 'Wrong price' });

  await shop.expectBalanced(sale);
  const formatOf = async ({ id }: Resource) =>
    (await shop.sql('SELECT format FROM ledgers WHERE sale_id = ?', [id]))[0].format;
  expect([await formatOf(sale), await formatOf(plain)]).toEqual([2, 1]);
});

it("gives the release's sale the new rules in mid-course, counting the orders that it has", async () => {
  const salePath = `/v1/admin/sales/${sale.id}`;
  await bodyOf(shop.admin.patch(salePath, { carts: true, groups: [{ id: 'phones', limitPerBuyer: 2 }] }));
  await bodyOf(shop.admin.put(`${salePath}/items/${SKU}`, { group: 'phones' }));
  await bodyOf(shop.admin.put(`${salePath}/items/TWIN`, { price: 1, stockOf: SKU, group: 'phones' }));

  expect((await shop.tryBuyCart(sale, 'back', { [SKU]: 1, TWIN: 1 })).body).toMatchObject({
    limit: 'group',
    sku: 'TWIN',
  });
  await shop.buyCart(sale, 'new', { [SKU]: 1, TWIN: 1 });

  await shop.rebuild(sale);
  await shop.expectBalanced(sale);
});

it('stops the release from booting after that', async () => {
  await expect(shop.instance(0).start()).rejects.toThrow('needs_format_2');
});
