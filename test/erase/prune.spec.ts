import { actionsOf } from '../fair/actions.js';
import { LocalServer } from '../integrate/local-server.js';
import { deliverTo, PROVIDER_SETTINGS, stripe, tradeFor } from '../integrate/providers.js';
import { roomOf } from '../room/visitors.js';
import { bodyOf, eventually, inSeconds, outcomeOf, type Resource, times, unique, useShop } from '../support/index.js';
import { close, tablesWithSaleId, tracesOfSale, untilStoredIn, whileFailing } from './search.js';

const shop = useShop({ env: { ...PROVIDER_SETTINGS, WEBHOOK_ALLOW_PRIVATE: 'true' } });
const { announce, enter, follow } = actionsOf(shop);

const room = roomOf(shop);

const prune = (...args: string[]) => shop.cli(['prune', '--closed-before', '2999-01-01', ...args]);
const feed = (after = '0') => shop.admin.list('/v1/admin/events?limit=1000', {}, after);

beforeAll(async () => {
  const { url } = await LocalServer.start();
  for (const test of [false, true]) await bodyOf(shop.admin.post('/v1/admin/webhooks', { url, test }));
});

/** A closed sale with a row in every table that has a `sale_id`, and the ids of all that it made. */
async function eventfulSale({ test = false } = {}) {
  const sale = await room.open({ stock: 2, line: 'waitlist', latePaymentSeconds: 0, test });
  await bodyOf(shop.adjustStock(sale, -1));
  const [winner, loser] = [unique('winner'), unique('loser')];
  await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/invitations`, { buyerIds: [loser] }));
  await bodyOf(follow(sale, loser));
  await bodyOf(announce(sale, 'Soon'));
  await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/cancel-unpaid`, { reason: 'None yet' }, { key: 'once' }));
  const [won, lost] = await Promise.all([room.enter(sale, winner), room.enter(sale, loser)]);
  const order = await shop.buy(sale, winner, { pass: won.pass });
  const trade = tradeFor(order);
  await deliverTo(shop, [stripe.paid(trade, { testMode: test }), stripe.refunded(trade, 1, { testMode: test })]);
  expect(outcomeOf(await shop.tryBuy(sale, loser, { pass: lost.pass }))).toBe('sold_out');
  await enter(sale, loser, { pass: lost.pass });
  // Refusals are written once a second, and only for a sale that is still open.
  await untilStoredIn(shop, sale.id, ['sale_refusals']);
  await close(shop, sale);
  // These two are passing rows, which a sale has only if it is deleted at the right moment.
  await shop.sql("INSERT INTO parked_changes VALUES (?, 'order', '1', '', '')", [sale.id]);
  await shop.sql('INSERT INTO room_joins SELECT sale_id, created_at, 0, 1 FROM sales WHERE sale_id = ?', [sale.id]);
  await shop.sql("INSERT INTO people VALUES (?, ?, NULL, 'digest')", [sale.id, winner]);
  await shop.sql("INSERT INTO erased_ranks VALUES (?, 'A', '0')", [sale.id]);
  await untilStoredIn(shop, sale.id, [...(await tablesWithSaleId(shop)), 'webhook_deliveries']);
  return { sale, trade, marks: [sale.id, order.id, winner, loser] };
}

it('leaves no row of a deleted rehearsal in any table', async () => {
  const { sale, trade, marks } = await eventfulSale({ test: true });
  const [payment] = await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}`);

  await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}`));

  expect(await tracesOfSale(shop, ...marks, payment!.id)).toEqual([]);
  expect(await tracesOfSale(shop, trade.reference)).toEqual(['payment_tombstones']);
});

it('says what it will prune, leaves only its moves of stock after a crash and a repeat, and keeps all else', async () => {
  const [open, owing] = [await shop.openSale(), await shop.openSale({ latePaymentSeconds: 0 })];
  await shop.pay(await shop.buy(open));
  const { sale, trade, marks } = await eventfulSale();
  const cancelled = await shop.buy(owing);
  await shop.cancel(cancelled);
  await close(shop, owing);
  const { order: _, ...due } = await bodyOf(shop.pay(cancelled));
  await shop.pay(await shop.buy(open));
  const [events, places] = [await feed(), await tracesOfSale(shop, ...marks)];
  const isPruned = ({ type, data }: Resource) => data.saleId === sale.id && type !== 'stock.moved';
  expect(await tracesOfSale(shop, trade.reference)).toContain('provider_payments');

  const [dry, early] = await Promise.all([prune('--dry-run'), shop.cli(['prune', '--closed-before', inSeconds(-600)])]);
  expect(dry.stdout.split('\n')).toEqual([
    `${sale.id}: would be deleted. Orders: 1. Payments: 1. Entries: 1.`,
    `${owing.id}: kept. The sale has refunds due: 1.`,
    'Sales closed before 2999-01-01T00:00:00.000Z: 2. To delete: 1. Kept: 1.',
    '',
  ]);
  expect(early).toMatchObject({ code: 0, stdout: expect.stringContaining('Deleted: 0. Kept: 0.') });
  expect(await tracesOfSale(shop, ...marks)).toEqual(places);

  expect((await whileFailing(shop, 'DELETE', 'payments', prune)).code).not.toBe(0);
  expect(await tracesOfSale(shop, sale.id)).toEqual(['event_batches', 'ledgers', 'payments', 'stock']);
  expect(await prune()).toMatchObject({ code: 0, stdout: expect.stringContaining('Deleted: 1. Kept: 1.') });

  const ofOrderAndBuyers = marks.filter((mark) => mark !== sale.id);
  expect(await tracesOfSale(shop, ...ofOrderAndBuyers)).toEqual([]);
  await deliverTo(shop, [stripe.paid(trade)]);
  // A payment that buys no order leaves its ended hold for an hour.
  await eventually(async () => expect(await tracesOfSale(shop, ...ofOrderAndBuyers)).toEqual(['payment_holds']));
  expect(await tracesOfSale(shop, sale.id)).toEqual(['event_batches']);
  expect(await tracesOfSale(shop, trade.reference)).toEqual(['payment_tombstones']);
  expect(await feed()).toEqual(events.filter((event) => !isPruned(event)));
  const cursorAt = events.findIndex(isPruned);
  expect(await feed(events[cursorAt].id)).toEqual(events.slice(cursorAt).filter((event) => !isPruned(event)));
  expect((await shop.readOrder(cancelled)).payments).toEqual([due]);
  // The moves that stay do not count for a new sale under the same id.
  await shop.openSale({ id: sale.id });
  expect((await shop.cli(['audit'])).code).toBe(0);
});

it('deletes more rows than one step takes', async () => {
  const items = Array.from({ length: 20 }, (_, at) => ({ sku: `SKU-${at}`, price: 0, stock: 26 }));
  const sale = await shop.openSale({ items, carts: true, limitPerBuyer: null, test: true });
  await times(26, (n) => shop.buyCart(sale, `buyer-${n}`, Object.fromEntries(items.map(({ sku }) => [sku, 1]))));

  await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}`));

  expect(await tracesOfSale(shop, sale.id)).toEqual([]);
});

it.each(['yesterday', '2027-02-30', '2027-01-01T00:00:00'])('refuses to prune before %s', async (time) => {
  const result = await shop.cli(['prune', '--closed-before', time]);
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('must be a date') });
});
