import { bodyOf, type Resource, useShop } from '../support/index.js';

// One story: each test goes on from where the one before it stopped.
const shop = useShop({ instances: [{ release: true }] });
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

it('refuses it also once that process has stopped, since one that is cut off sells until its lease ends', async () => {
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

it('stops the release from booting after that', async () => {
  await expect(shop.instance(0).start()).rejects.toThrow('needs_format_2');
});
