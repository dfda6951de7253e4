import { bodyOf, eventually, outcomeOf, type Resource, times, useShop } from '../support/index.js';
import { deliverTo, PROVIDER_SETTINGS, stripe, type Trade, tradeFor, wechat } from './providers.js';

// One story: each test goes on from where the one before it stopped.
const shop = useShop({ instances: [{ release: true }], env: PROVIDER_SETTINGS });
const onNew = () => ({ on: shop.instance(1) });

type Paid = { trade: Trade; payment: Resource };
let sale: Resource, whole: Paid, part: Paid, failing: Paid, refused: Paid;

const now = ({ trade }: Paid) => shop.admin.list(`/v1/admin/payments?reference=${trade.reference}`);

beforeAll(async () => {
  sale = await shop.openSale({ price: 1000 });
  [whole, part, failing, refused] = (await times(4, async (n) => {
    const order = await shop.buy(sale);
    const trade = tradeFor(order);
    await deliverTo(shop, [(n === 1 ? wechat : stripe).paid(trade)]);
    return { trade, payment: (await shop.readOrder(order)).payments[0] };
  })) as [Paid, Paid, Paid, Paid];
  await bodyOf(shop.refund(failing.payment));
  await shop.addInstance();
});

it('records a full refund and its restock beside the release, whose audit stays clean', async () => {
  await deliverTo(shop, [stripe.refunded(whole.trade)], onNew());
  await bodyOf(shop.refund(whole.payment, { restock: true, ...onNew() }));

  expect(await shop.stock(sale)).toMatchObject({ total: 9, sold: 2 });
  expect(await shop.cli(['audit'], {}, { release: true })).toMatchObject({ code: 0 });
});

it("refuses the shop's partial refund, and acknowledges a provider's partial or failed one", async () => {
  const later = { created: Math.floor(Date.now() / 1000) + 5 };

  expect(outcomeOf(await shop.refund(refused.payment, { refundedAmount: 900, ...onNew() }))).toBe('invalid_state');
  await deliverTo(shop, [wechat.refunded(part.trade, 300), stripe.refundFailed(failing.trade, 1000, later)], onNew());

  expect([...(await now(part)), ...(await now(failing))]).toMatchObject([
    { status: 'applied' },
    { status: 'refunded' },
  ]);
  expect(await shop.cli(['audit'], {}, { release: true })).toMatchObject({ code: 0 });
});

it('applies what it acknowledged once the upgrade is finished, and nothing that it refused', async () => {
  await shop.instance(0).stop();
  // In place of the ten minutes that the lease of the release still runs.
  await shop.sql('UPDATE id_nodes SET leased_until = 0, marked_until = 0 WHERE marked_until <> leased_until');

  await eventually(async () => expect(await shop.sql('SELECT id FROM postponed_refunds')).toEqual([]));
  await deliverTo(shop, [stripe.refunded(refused.trade, 100, { created: Math.floor(Date.now() / 1000) - 600 })]);

  expect(await now(part)).toMatchObject([{ status: 'applied', refundedAmount: 300 }]);
  expect(await now(failing)).toMatchObject([{ status: 'refund_due', reason: 'refund_failed' }]);
  expect(await now(refused)).toMatchObject([{ refundedAmount: 100 }]);
  await shop.expectBalanced(sale);
});
