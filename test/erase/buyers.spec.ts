import { actionsOf, rankUnder } from '../fair/actions.js';
import { LocalServer } from '../integrate/local-server.js';
import { saleEvents } from '../support/events.js';
import { bodyOf, inSeconds, outcomeOf, type Resource, SKU, unique, useShop } from '../support/index.js';
import { close, placesOf, untilStoredIn, whileFailing } from './search.js';

const shop = useShop({ env: { RATE_LIMIT_BUYER: '100', WEBHOOK_ALLOW_PRIVATE: 'true' } });
const { ban, edit, enter, enterInTurn, follow, inboxOf, liftBan, untilEntryIs } = actionsOf(shop);

const pathOf = (buyerId: string) => `/v1/admin/buyers/${encodeURIComponent(buyerId)}`;
const previewOf = (buyerId: string) => bodyOf(shop.admin.get(pathOf(buyerId)));
const openSale = (fields = {}) => shop.openSale({ latePaymentSeconds: 0, limitPerBuyer: null, ...fields });
const eventsOf = (sale: Resource) => saleEvents(shop, sale);
const newName = expect.stringMatching(/^erased-[0-9a-f]{32}$/);

beforeAll(async () => bodyOf(shop.admin.post('/v1/admin/webhooks', { url: (await LocalServer.start()).url })));

/** Without `to`, the trend gains a period whenever a minute begins. */
async function totalsOf(sale: Resource, to: string) {
  const trend = await shop.admin.list(`/v1/admin/sales/${sale.id}/trend?to=${to}`);
  return [await shop.stock(sale), trend, await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}`)];
}

describe('erasing a buyer', () => {
  it.concurrent('leaves their id, metadata, reasons and checkouts nowhere, and all else as it was', async () => {
    const [mark, address] = [unique('mark'), unique('address')];
    const buyerId = `李 "o'b\\%/${mark}`;
    const [sale, neighbour] = [await openSale(), unique('neighbour')];
    await bodyOf(follow(sale, buyerId));
    const paid = await shop.buy(sale, buyerId, { key: `key-${mark}`, metadata: { address } });
    const others = await shop.buy(sale, neighbour, { metadata: { address: 'kept' } });
    const cancelled = await shop.buy(sale, buyerId, { key: 'second' });
    await bodyOf(shop.admin.patch(`/v1/admin/orders/${cancelled.id}`, { metadata: { [address]: 'x' } }));
    await bodyOf(shop.admin.post(`/v1/admin/orders/${cancelled.id}/cancel`, { reason: `Li Lei asked: ${address}` }));
    await bodyOf(shop.checkOut(paid, { reference: `cart-${mark}` }));
    await bodyOf(shop.checkOut(paid, { reference: address, replaces: `cart-${mark}` }));
    const payment = await bodyOf(shop.pay(paid));
    await bodyOf(shop.pay(others));
    await bodyOf(ban(buyerId, { reason: address }));
    await bodyOf(liftBan(buyerId));
    await close(shop, sale);
    const copies = ['admin_activity', 'buyer_messages', 'event_batches', 'orders', 'webhook_deliveries'];
    await untilStoredIn(shop, mark, [...copies, 'bans', 'follows']);
    await untilStoredIn(shop, address, copies);
    const to = inSeconds(60);
    const [totals, events] = [await totalsOf(sale, to), await eventsOf(sale)];
    expect(await previewOf(buyerId)).toMatchObject({ buyerId, orders: 2, follows: 1, banned: false, openSaleIds: [] });

    expect(outcomeOf(await shop.erase(buyerId))).toBe(204);

    expect(await placesOf(shop, mark, address)).toEqual([]);
    expect(await totalsOf(sale, to)).toEqual(totals);
    await shop.expectBalanced(sale);
    const { buyerId: name } = await shop.readOrder(paid);
    expect(name).toEqual(newName);
    const erased = { buyerId: name, metadata: {}, cancelReason: null, checkoutReference: null };
    expect(await eventsOf(sale)).toEqual(
      events.map((event) =>
        event.data.buyerId === buyerId ? { ...event, data: { ...event.data, ...erased } } : event,
      ),
    );
    expect(await inboxOf(neighbour)).toMatchObject([{ type: 'order.paid' }]);
    expect(outcomeOf(await shop.erase(buyerId))).toBe(204);
    await bodyOf(shop.refund(payment));
    expect(await shop.readOrder(paid)).toMatchObject({ status: 'refunded', buyerId: name });
    expect(await placesOf(shop, mark, address)).toEqual([]);
  });

  it.concurrent('leaves a published draw as it was but with no way to their records, and a ban in force', async () => {
    const sale = await openSale({ line: 'draw', startsAt: inSeconds(600), stock: 1, price: 0 });
    const entrants = [unique('entrant'), unique('entrant'), unique('entrant')];
    const entries = await enterInTurn(sale, [...entrants, unique('neighbour')]);
    const [erased, phone] = [entries.slice(0, 3), unique('phone')];
    await edit(sale, { startsAt: inSeconds(0) });
    await untilStoredIn(shop, sale.id, ['orders']);
    await close(shop, sale);
    const drawOf = () => bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}/draw`));
    const draw = await drawOf();
    await bodyOf(ban(entrants[0]!, { reason: phone }));

    for (const buyerId of entrants) await bodyOf(shop.erase(buyerId));

    expect(await placesOf(shop, entrants[0]!)).toEqual(['bans']);
    expect(await placesOf(shop, ...entrants.slice(1), phone, ...erased.map(({ salt }) => salt!))).toEqual([]);
    expect(await placesOf(shop, ...erased.map((entry) => rankUnder(draw.seed, SKU, entry)))).toEqual(['erased_ranks']);
    expect(outcomeOf(await shop.tryBuy(await openSale(), entrants[0]))).toBe('banned');
    // Another limit, so that it is not the cached page.
    expect(await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}/draw?limit=7`))).toEqual(draw);
    expect(await shop.anonymous.list(`/v1/sales/${sale.id}/draw?limit=1`)).toEqual(draw.data);
    const check = ['verify-draw', `${shop.url}/v1/sales/${sale.id}`, entrants[1]!, '--salt', erased[1]!.salt!];
    expect((await shop.cli(check)).code).toBe(0);
    await shop.expectBalanced(sale);
  });

  it.concurrent('takes the reason for cancelling all unpaid orders from the log with the last who had it', async () => {
    const [sale, first, last, phone] = [await openSale(), unique('buyer'), unique('buyer'), unique('phone')];
    for (const buyerId of [first, last]) await shop.buy(sale, buyerId);
    const reason = `"李" rang from ${phone}. ${'😀'.repeat(300)}`;
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/cancel-unpaid`, { reason }));
    await close(shop, sale);

    await bodyOf(shop.erase(first));
    expect(await placesOf(shop, phone)).toEqual(expect.arrayContaining(['admin_activity', 'orders']));
    await bodyOf(shop.erase(last));
    expect(await placesOf(shop, phone)).toEqual([]);
  });

  it.concurrent('finds the lost entry of a sale that was deleted since', async () => {
    const [sale, buyerId] = [await openSale({ line: 'waitlist', stock: 0 }), unique('entrant')];
    await enter(sale, buyerId);
    await close(shop, sale);
    await untilEntryIs(sale, buyerId, 'lost');
    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}`));
    await untilStoredIn(shop, buyerId, ['event_batches']);

    await bodyOf(shop.erase(buyerId));

    expect(await placesOf(shop, buyerId)).toEqual([]);
  });

  it.concurrent('is refused while they have an order or an entry in an open sale', async () => {
    const [selling, drawing] = [await openSale(), await openSale({ line: 'draw', startsAt: inSeconds(600) })];
    const [buyer, entrant] = [unique('buyer'), unique('entrant')];
    await shop.cancel(await shop.buy(selling, buyer));
    await enter(drawing, entrant);

    for (const [buyerId, { id }] of [
      [buyer, selling],
      [entrant, drawing],
    ] as const) {
      expect((await shop.erase(buyerId)).body).toMatchObject({
        code: 'invalid_state',
        detail: expect.stringContaining(id),
      });
      expect((await previewOf(buyerId)).openSaleIds).toEqual([id]);
    }
  });
});

it('is refused while their order is parked, which keeps its sale open', async () => {
  const [sale, buyerId] = [await openSale({ price: 0 }), unique('buyer')];
  await shop.sql(`ALTER TABLE orders ADD CONSTRAINT parking CHECK (buyer_id <> '${buyerId}')`);
  await shop.buy(sale, buyerId);
  await shop.control(sale, 'end');
  await untilStoredIn(shop, buyerId, ['parked_changes']);

  expect(outcomeOf(await shop.erase(buyerId))).toBe('invalid_state');
  await shop.sql('ALTER TABLE orders DROP CONSTRAINT parking');
});

it('finishes an erasure that was cut short, under the same name', async () => {
  const [sale, buyerId, address] = [await openSale({ price: 0 }), unique('buyer'), unique('address')];
  const order = await shop.buy(sale, buyerId, { metadata: { address } });
  await close(shop, sale);

  expect((await whileFailing(shop, 'UPDATE', 'event_batches', () => shop.admin.delete(pathOf(buyerId)))).status).toBe(
    503,
  );
  const { buyerId: name } = await shop.readOrder(order);
  expect(name).toEqual(newName);
  expect(await placesOf(shop, address)).toContain('event_batches');

  expect(outcomeOf(await shop.erase(buyerId))).toBe(204);
  expect(await placesOf(shop, buyerId, address)).toEqual([]);
  expect((await eventsOf(sale))[0].data.buyerId).toBe(name);
});

it('takes a buyer out of the invitations, and leaves their code used', async () => {
  const [buyerId, code] = [unique('invited'), 'PERSONAL-1'];
  const sale = await shop.openSale({ access: [{ invited: true }], price: 0, latePaymentSeconds: 0 });
  const path = `/v1/admin/sales/${sale.id}/invitations`;
  await bodyOf(shop.admin.post(`${path}/import`, `code,buyer id\n${code},\n,${buyerId}\n`));
  await shop.buy(sale, buyerId, { code });
  await close(shop, sale);

  await bodyOf(shop.erase(buyerId));

  expect(await shop.admin.list(path)).toMatchObject([{ code, usedBy: expect.stringMatching(/^erased-/) }]);
  expect(await shop.sql('SELECT digests FROM people WHERE sale_id = ?', [sale.id])).toEqual([{ digests: null }]);
});
