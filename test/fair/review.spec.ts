import { parse } from 'csv-parse/sync';
import { close, placesOf } from '../erase/search.js';
import { bodyOf, inSeconds, outcomeOf, type Resource, SKU, times, unique, until, useShop } from '../support/index.js';
import { actionsOf, rankUnder } from './actions.js';

const shop = useShop();
const { edit, enter, enterInTurn, standings, tryEnter, untilEntryIs, untilInboxHas, withdraw } = actionsOf(shop);

const openDraw = (fields = {}) => shop.openSale({ line: 'draw', startsAt: inSeconds(600), ...fields });
const entriesPath = (sale: Resource) => `/v1/admin/sales/${sale.id}/entries`;
const remove = (sale: Resource, buyerId: string) =>
  shop.admin.delete(`${entriesPath(sale)}/${encodeURIComponent(buyerId)}`);
const drawOf = (sale: Resource) => bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}/draw`));
const start = (sale: Resource) => edit(sale, { startsAt: inSeconds(0) });

const SEATS = [
  { sku: 'ADULT', price: 9000, stock: 0 },
  { sku: 'CHILD', price: 4500, stockOf: 'ADULT' },
  { sku: 'BOX', price: 90_000, stock: 0 },
];

describe('removing an entry', () => {
  it.concurrent('takes its rank out of the draw, and its buyer out of the sale for good', async () => {
    const sale = await openDraw();
    const cheat = unique('黄牛/');
    const [alice] = await enterInTurn(sale, ['alice', cheat]);

    for (const reply of [await remove(sale, cheat), await remove(sale, cheat)]) {
      expect(reply).toMatchObject({ status: 200, body: { buyerId: cheat, state: 'lost', reason: 'removed' } });
    }
    await withdraw(sale, cheat);
    await shop.rebuild(sale);

    const refusal = { code: 'not_eligible', reason: 'removed' };
    expect((await tryEnter(sale, cheat)).body).toMatchObject(refusal);
    expect(await untilInboxHas(cheat, 1)).toMatchObject([{ type: 'entry.lost', data: { reason: 'removed' } }]);
    await start(sale);
    const { seed, data } = await drawOf(sale);
    expect(data).toEqual([{ sku: SKU, rank: rankUnder(seed, SKU, alice!) }]);
    await untilEntryIs(sale, 'alice', 'ordered');
    await until(() => shop.buy(sale, 'bob'));
    expect((await shop.tryBuy(sale, cheat)).body).toMatchObject(refusal);
    await shop.expectBalanced(sale);
  });

  it.concurrent('leaves a published draw as it is, and needs an entry that waits', async () => {
    const sale = await openDraw({ stock: 0 });
    await enterInTurn(sale, ['a', 'b', 'c']);
    await start(sale);
    const draw = await drawOf(sale);
    await withdraw(sale, 'c');

    const replies = await Promise.all(['a', 'c', 'nobody'].map((buyerId) => remove(sale, buyerId)));

    expect(replies.map(outcomeOf)).toEqual([200, 'invalid_state', 'not_found']);
    expect(await standings(sale, ['a', 'b', 'c'])).toEqual(['lost', 1, 'withdrawn']);
    expect(await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}/draw?limit=9`))).toEqual(draw);
  });

  it.concurrent('leaves no name in the activity log once the buyer is erased', async () => {
    const sale = await shop.openSale({ line: 'waitlist', stock: 0, latePaymentSeconds: 0 });
    const buyerId = unique('removed');
    await enter(sale, buyerId);
    await bodyOf(remove(sale, buyerId));
    await until(async () => (await placesOf(shop, buyerId)).includes('admin_activity'));
    await close(shop, sale);

    await bodyOf(shop.erase(buyerId));

    expect(await placesOf(shop, buyerId)).not.toContain('admin_activity');
  });
});

describe('a waiting entry', () => {
  it.concurrent('changes to another item of the same stock, and keeps its place', async () => {
    const sale = await shop.openSale({ line: 'waitlist', items: SEATS, limitPerBuyer: 2 });
    await enterInTurn(sale, ['first', 'second']);

    expect(outcomeOf(await tryEnter(sale, 'first', { sku: 'BOX' }))).toBe('invalid_state');
    expect(outcomeOf(await tryEnter(sale, 'first', { sku: 'CHILD', quantity: 2 }))).toBe('invalid_state');
    expect(await enter(sale, 'first', { sku: 'CHILD' })).toMatchObject({ sku: 'CHILD', position: 1 });

    await shop.rebuild(sale);
    await bodyOf(shop.adjustStock(sale, 1));
    const { orderId } = await untilEntryIs(sale, 'first', 'ordered');
    expect(await shop.readOrder({ id: orderId })).toMatchObject({ sku: 'CHILD', amount: 4500 });
    expect(outcomeOf(await tryEnter(sale, 'first', { sku: 'ADULT' }))).toBe('invalid_state');
    await shop.expectBalanced(sale);
  });

  it.concurrent('keeps its rank in a draw through such a change', async () => {
    const sale = await openDraw({ items: SEATS });
    const entry = await enter(sale, 'alice', { sku: 'CHILD' });

    expect(await enter(sale, 'alice', { sku: 'ADULT' })).toMatchObject({ sku: 'ADULT', createdAt: entry.createdAt });

    await start(sale);
    const { seed, data } = await drawOf(sale);
    expect(data).toEqual([{ sku: 'ADULT', rank: rankUnder(seed, 'ADULT', entry) }]);
  });
});

it('exports every entry once, oldest first, and without a rank', async () => {
  const sale = await openDraw();
  const first = await enter(sale, 'a-first');
  for (let at = 0; at < 10; at++) await times(51, (n) => enter(sale, `buyer-${at}-${n}`));
  const { updatedAt } = await bodyOf(remove(sale, 'a-first'));

  const csv = await shop.admin.get(`${entriesPath(sale)}.csv`);
  const workbook = await shop.admin.get(`${entriesPath(sale)}.xlsx`);

  const rows = parse<Record<string, string>>(csv.bytes, { bom: true, columns: true });
  expect(rows).toHaveLength(511);
  expect(new Set(rows.map(({ buyerId }) => buyerId)).size).toBe(511);
  const madeAt = rows.map(({ createdAt }) => Date.parse(createdAt!));
  expect(madeAt).toEqual(madeAt.toSorted((left, right) => left - right));
  expect(rows[0]).toEqual({
    saleId: sale.id,
    buyerId: 'a-first',
    sku: SKU,
    quantity: '1',
    state: 'lost',
    reason: 'removed',
    orderId: '',
    salt: first.salt,
    createdAt: first.createdAt,
    updatedAt,
  });
  expect([workbook.status, workbook.bytes.toString('latin1', 0, 2)]).toEqual([200, 'PK']);
});
