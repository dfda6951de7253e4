import { actionsOf, polygon, square } from '../fair/actions.js';
import { deliverTo, PROVIDER_SETTINGS, stripe, tradeFor } from '../integrate/providers.js';
import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  SKU,
  unique,
  until,
  useShop,
} from '../support/index.js';
import { tracesOfSale, whileFailing } from './search.js';

const shop = useShop({ env: PROVIDER_SETTINGS });
const { putRegion } = actionsOf(shop);

const pathOf = (sale: Resource) => `/v1/admin/sales/${sale.id}`;
const tryRehearse = (sale: Resource, body = {}) => shop.admin.post(`${pathOf(sale)}/rehearsals`, body);
const rehearse = (sale: Resource, body = {}) => bodyOf(tryRehearse(sale, body));
const sendCrowd = (sale: Resource, body = {}) => shop.admin.post(`${pathOf(sale)}/crowd`, body);
/** A process takes only four crowds at once, and the tests here send more between them. */
const sendCrowdInTurn = (sale: Resource, size: object) =>
  until(async () => {
    const reply = await sendCrowd(sale, size);
    return reply.body.detailCode !== 'crowd_arriving' && reply;
  });
const previewOf = (sale: Resource) => bodyOf(shop.admin.get(`${pathOf(sale)}/deletion`));
const idsAt = async (path: string, client = shop.admin) => (await client.list(path)).map(({ id }) => id);

describe('a test sale', () => {
  it.concurrent('is listed, and so are its orders, only where they are asked for', async () => {
    const [real, test] = [await shop.openSale(), await shop.openSale({ test: true })];
    const buyerId = unique('buyer');
    const [realOrder, testOrder] = [await shop.buy(real, buyerId), await shop.buy(test, buyerId)];
    await Promise.all([shop.untilPersisted(real), shop.untilPersisted(test)]);
    const ours = (ids: string[]) => ids.filter((id) => id === real.id || id === test.id);

    await eventually(async () => expect(ours(await idsAt('/v1/sales', shop.anonymous))).toEqual([real.id]));
    expect(ours(await idsAt('/v1/admin/sales'))).toEqual([real.id]);
    expect(ours(await idsAt('/v1/admin/sales?test=true'))).toEqual([test.id]);
    for (const [path, client] of [
      [`/v1/admin/orders?buyerId=${buyerId}`, shop.admin],
      ['/v1/orders?limit=10', shop.buyer(buyerId)],
    ] as const) {
      expect(await idsAt(path, client)).toEqual([realOrder.id]);
      expect(await idsAt(`${path}&test=true`, client)).toEqual([testOrder.id]);
      expect(await idsAt(`${path}&saleId=${test.id}`, client)).toEqual([testOrder.id]);
      expect(await idsAt(`${path}&saleId=${test.id}&test=false`, client)).toEqual([]);
    }
  });

  it.concurrent('is copied with its full stock, a new seed, and all its times moved alike', async () => {
    const startMs = Date.now() - 60_000;
    const timesFrom = (fromMs: number) => {
      const at = (minutes: number) => new Date(fromMs + minutes * 60_000).toISOString();
      return {
        startsAt: at(0),
        endsAt: at(60),
        access: [{}, { code: 'FANCLUB27', startsAt: at(5) }],
        items: [
          { sku: SKU, price: 100, stock: 3 },
          { sku: 'LATER', price: 100, stock: 5, startsAt: at(10), endsAt: at(20) },
        ],
      };
    };
    const sale = await shop.openSale(timesFrom(startMs));
    await shop.pay(await shop.buy(sale));
    await shop.control(sale, 'end');
    const [id, moved] = [unique('copy'), timesFrom(startMs + 86_400_000)];

    const copy = await rehearse(sale, { id, startsAt: moved.startsAt });

    expect(copy).toMatchObject({ ...moved, id, test: true, visibility: 'unlisted', status: 'scheduled' });
    expect(await shop.stock(copy)).toMatchObject({ available: 3, sold: 0 });
    expect(await shop.sql('SELECT DISTINCT seed FROM sales WHERE sale_id IN (?)', [[sale.id, id]])).toHaveLength(2);
    expect(outcomeOf(await tryRehearse(sale, { id }))).toBe('already_exists');
  });

  it.concurrent('shows a hidden sale only under an id that cannot be guessed', async () => {
    const sale = await shop.openSale({ visibility: 'hidden' });
    const [chosen, generated] = [await rehearse(sale, { id: unique('dry-run') }), await rehearse(sale)];

    expect(generated).toMatchObject({ visibility: 'unlisted', id: expect.stringMatching(/^sale-[\da-f]{24}$/) });
    await shop.buy(generated);
    expect(chosen.visibility).toBe('hidden');
    expect(outcomeOf(await shop.anonymous.get(`/v1/sales/${chosen.id}`))).toBe('not_found');
    expect(outcomeOf(await shop.buyer('alice').post(`/v1/sales/${chosen.id}/orders`, { sku: SKU }))).toBe('not_found');
  });

  it.concurrent('takes a crowd through its room and into its line while it is hidden from buyers', async () => {
    const hidden = { test: true, visibility: 'hidden', access: [{ code: 'FANCLUB27' }] };
    const room = await shop.openSale({ ...hidden, stock: 100, room: { admitPerSecond: 100 } });
    const draw = await shop.openSale({ ...hidden, line: 'draw', startsAt: inSeconds(600) });

    for (const sale of [room, draw]) {
      expect(outcomeOf(await sendCrowdInTurn(sale, { buyers: 5, seconds: 1 }))).toBe(202);
    }

    await eventually(async () => expect((await previewOf(room)).orders).toBeGreaterThan(0));
    await eventually(async () => expect((await previewOf(draw)).entries).toBe(5));
    const alice = shop.buyer('alice');
    expect(outcomeOf(await alice.post(`/v1/sales/${room.id}/room/tickets`, {}))).toBe('not_found');
    expect(outcomeOf(await alice.post(`/v1/sales/${draw.id}/entry`, { sku: SKU }))).toBe('not_found');
    for (const sale of [room, draw]) await bodyOf(shop.admin.delete(pathOf(sale)));
  });

  it.concurrent('takes a crowd that meets its rules, and is deleted under it', async () => {
    await bodyOf(putRegion('town', polygon(square(10, 10, 1))));
    const access = [{ code: 'FANCLUB27' }, { claim: 'tier', values: ['gold'] }];
    const copy = await rehearse(await shop.openSale({ stock: 500, regionIds: ['town'], access }));

    expect((await sendCrowdInTurn(copy, { buyers: 40, seconds: 1 })).body).toEqual({ buyers: 40, seconds: 1 });
    await eventually(async () => expect((await previewOf(copy)).orders).toBeGreaterThanOrEqual(40));
    expect(outcomeOf(await sendCrowdInTurn(copy, { buyers: 400, seconds: 4 }))).toBe(202);
    expect(outcomeOf(await sendCrowd(copy))).toBe('invalid_state');
    expect((await shop.stock(copy)).sold).toBeGreaterThan(0);
    await bodyOf(shop.admin.delete(pathOf(copy)));

    expect(await tracesOfSale(shop, copy.id)).toEqual([]);
  });

  it.concurrent('leaves no crowd behind for a real sale that takes its id', async () => {
    const [test, clock] = [await shop.openSale({ test: true }), await shop.openSale({ test: true, stock: 1000 })];
    for (const sale of [test, clock]) await bodyOf(sendCrowdInTurn(sale, { buyers: 1000, seconds: 60 }));
    await bodyOf(shop.admin.delete(pathOf(test)));

    const real = await shop.openSale({ id: test.id });
    // The second crowd shows that some of the first would have come by now.
    const { available } = await shop.stock(clock);
    await eventually(async () => expect((await shop.stock(clock)).available).toBeLessThan(available - 30));

    expect((await previewOf(real)).orders).toBe(0);
    await bodyOf(shop.admin.delete(pathOf(clock)));
  });

  it.concurrent('is the only kind that takes a crowd, until it ends', async () => {
    const [real, ended] = await Promise.all([shop.openSale(), shop.openSale({ test: true, startsAt: inSeconds(-60) })]);
    await shop.control(ended, 'end');

    for (const sale of [real, ended]) expect(outcomeOf(await sendCrowd(sale))).toBe('invalid_state');
    expect(outcomeOf(await shop.anonymous.post(`/v1/demo/sales/${real.id}/crowd`))).toBe('not_found');
    expect(await invalidFields(sendCrowd(ended, { buyers: 10_001, seconds: 0 }))).toEqual(['buyers', 'seconds']);
  });

  it.concurrent('is kept, and stays open, until live money has been refunded', async () => {
    const sale = await shop.openSale({ test: true });
    const trade = tradeFor(await shop.buy(sale));
    await deliverTo(shop, [stripe.paid(trade)]);

    const { refusal, ...contents } = await previewOf(sale);
    expect(contents).toEqual({ orders: 1, payments: 1, entries: 0 });
    expect((await shop.admin.delete(pathOf(sale))).body).toMatchObject({ code: 'invalid_state', detail: refusal });
    await shop.buy(sale);

    await deliverTo(shop, [stripe.refunded(trade)]);
    await eventually(async () => expect((await previewOf(sale)).refusal).toBeNull());
    expect(outcomeOf(await shop.admin.delete(pathOf(sale)))).toBe(204);
  });

  it.concurrent('is the only kind that can be deleted after an order', async () => {
    const sale = await shop.openSale();
    await shop.cancel(await shop.buy(sale));

    const { refusal } = await previewOf(sale);
    expect((await shop.admin.delete(pathOf(sale))).body).toMatchObject({ code: 'invalid_state', detail: refusal });
  });
});

it('keeps the id of a deletion that was cut short until a repeat has finished it', async () => {
  const original = await shop.openSale();
  const copy = await rehearse(original);
  const order = await shop.buy(copy, 'alice');

  const cut = await whileFailing(shop, 'DELETE', 'orders', () => shop.admin.delete(pathOf(copy)));
  expect(cut.status).toBe(503);
  expect(outcomeOf(await shop.admin.get(pathOf(copy)))).toBe('not_found');
  expect(outcomeOf(await tryRehearse(original, { id: copy.id }))).toBe('already_exists');

  expect(outcomeOf(await shop.admin.delete(pathOf(copy)))).toBe(204);
  expect(await tracesOfSale(shop, copy.id, order.id)).toEqual([]);
  const again = await rehearse(original, { id: copy.id });
  await shop.buy(again, 'alice');
  await shop.expectBalanced(again);
});
