import {
  bodyOf,
  inSeconds,
  invalidFields,
  outcomeOf,
  SKU,
  tally,
  times,
  unique,
  useSharedShop,
} from '../support/index.js';
import { actionsOf, names } from './actions.js';

const shop = useSharedShop();
const { edit, enter, enterInTurn, entryOf, served, standings, tryEnter, untilEntryIs, withdraw } = actionsOf(shop);

const item = (sku: string, stock: number, fields = {}) => ({ sku, price: 100, stock, ...fields });
const emptySale = (fields = {}) => shop.openSale({ stock: 0, line: 'waitlist', ...fields });

/** A waitlist sale whose units are all in unpaid orders. */
async function soldOut(stock: number, fields = {}) {
  const sale = await shop.openSale({ stock, line: 'waitlist', ...fields });
  return { sale, orders: await times(stock, () => shop.buy(sale)) };
}

describe('against scripts', () => {
  it('gives 50 returned units to the first 50 of 100 in line, in order', async () => {
    const { sale, orders } = await soldOut(50);
    const waiting = names('waiting', 100);
    await enterInTurn(sale, waiting);

    let isReturning = true;
    const scripts = times(8, async (n) => {
      const replies = [];
      // oxlint-disable-next-line no-unmodified-loop-condition
      while (isReturning) replies.push(await shop.tryBuy(sale, undefined, { on: shop.instance(n) }));
      return replies;
    });
    try {
      for (let first = 0; first < orders.length; first += 5) {
        await times(5, (n) => bodyOf(shop.cancel(orders[first + n]!, { on: shop.instance(n) })));
      }
      await untilEntryIs(sale, waiting[49]!, 'ordered');
    } finally {
      isReturning = false;
    }

    expect(Object.keys(tally((await scripts).flat()))).toEqual(['sold_out']);
    expect(await served(sale)).toEqual(waiting.slice(0, 50));
    expect(await standings(sale, waiting)).toEqual(waiting.map((_, at) => (at < 50 ? 'ordered' : at - 49)));
    await shop.expectBalanced(sale);
  });
});

describe('an entry', () => {
  it.concurrent('is made once, however many repeats race, and a different one is refused', async () => {
    const sale = await emptySale({ limitPerBuyer: 2, items: [item('A', 0), item('B', 0)] });
    const replies = await times(10, (n) => tryEnter(sale, 'alice', { on: shop.instance(n) }));
    expect(tally(replies)).toEqual({ 201: 10 });
    expect(replies.filter(({ headers }) => headers['idempotent-replayed'] === 'true')).toHaveLength(9);
    expect(replies[0]!.body).toMatchObject({ sku: 'A', quantity: 1, state: 'waiting', position: 1, orderId: null });

    expect(outcomeOf(await tryEnter(sale, 'alice', { sku: 'B' }))).toBe('invalid_state');
    expect(outcomeOf(await tryEnter(sale, 'alice', { quantity: 2 }))).toBe('invalid_state');
    expect((await enter(sale, 'bob')).position).toBe(2);
  });

  it.concurrent('keeps the position that it was told, among many that come together', async () => {
    const sale = await emptySale();
    const buyerIds = names('together', 40);

    const replies = await times(60, (n) => tryEnter(sale, buyerIds[n] ?? `lost-${n}`, n < 40 ? {} : { sku: 'none' }));

    expect(tally(replies)).toEqual({ 201: 40, not_found: 20 });
    const entries = replies.slice(0, 40).map(({ body }) => body);
    const positions = entries.map(({ position }) => position);
    expect(entries.map(({ buyerId }) => buyerId)).toEqual(buyerIds);
    expect(positions.toSorted((a, b) => a - b)).toEqual(buyerIds.map((_, at) => at + 1));
    expect(await standings(sale, buyerIds)).toEqual(positions);
    await shop.expectBalanced(sale);
    const places = await shop.sql('SELECT DISTINCT place FROM line_entries WHERE sale_id = ?', [sale.id]);
    expect(places).toHaveLength(40);
  });

  it.concurrent('is refused where there is no line to join', async () => {
    const cases = [
      [{ line: 'off' }, {}, 'invalid_state'],
      [{ stock: 1 }, {}, 'invalid_state'],
      [{ startsAt: inSeconds(600) }, {}, 'not_started'],
      [{ startsAt: inSeconds(-60), endsAt: inSeconds(-1) }, {}, 'ended'],
      [{ visibility: 'hidden' }, {}, 'not_found'],
      [{ items: [item(SKU, 0, { active: false })] }, {}, 'not_found'],
      [{}, { sku: 'OTHER' }, 'not_found'],
      [{}, { quantity: 2 }, 'limit_reached'],
    ] as const;
    const replies = await Promise.all(cases.map(async ([sale, entry]) => tryEnter(await emptySale(sale), 'x', entry)));
    expect(replies.map(outcomeOf)).toEqual(cases.map(([, , code]) => code));
    expect(outcomeOf(await tryEnter({ id: 'none', items: [item(SKU, 0)] }, 'x'))).toBe('not_found');
  });

  it.concurrent('needs a token and a sound body', async () => {
    const sale = await emptySale();
    expect(outcomeOf(await shop.anonymous.post(`/v1/sales/${sale.id}/entry`, { sku: SKU }))).toBe('unauthorized');
    for (const quantity of [0, -1, 1.5, '2', null]) {
      expect(await invalidFields(tryEnter(sale, 'x', { quantity }))).toEqual(['quantity']);
    }
    expect(await invalidFields(tryEnter(sale, 'x', { position: 1 }))).toEqual(['position']);
    expect(outcomeOf(await shop.buyer('x').get(`/v1/sales/${sale.id}/entry`))).toBe('not_found');
    expect(outcomeOf(await withdraw(sale, 'x'))).toBe('not_found');
  });

  it.concurrent('can be withdrawn, which moves the others up, and made again at the back', async () => {
    const sale = await emptySale();
    await enterInTurn(sale, ['a', 'b', 'c']);
    for (const reply of [await withdraw(sale, 'a'), await withdraw(sale, 'a')]) {
      expect(reply).toMatchObject({ status: 200, body: { state: 'withdrawn', position: null } });
    }
    expect(await standings(sale, ['a', 'b', 'c'])).toEqual(['withdrawn', 1, 2]);
    expect((await tryEnter(sale, 'a')).headers['idempotent-replayed']).toBeUndefined();
    expect(await standings(sale, ['a', 'b', 'c'])).toEqual([3, 1, 2]);
  });

  it.concurrent('becomes an order of its buyer, and then stays as it is', async () => {
    const sale = await emptySale({ limitPerBuyer: 2 });
    await enter(sale, 'alice', { quantity: 2 });
    await shop.adjustStock(sale, 2);
    const { orderId, position } = await untilEntryIs(sale, 'alice', 'ordered');

    expect(position).toBeNull();
    const order = await bodyOf(shop.buyer('alice').get(`/v1/orders/${orderId}`));
    expect(order).toMatchObject({ quantity: 2, amount: 199800, status: 'pending_payment' });
    expect(await enter(sale, 'alice', { quantity: 2 })).toMatchObject({ state: 'ordered', orderId });
    expect(outcomeOf(await withdraw(sale, 'alice'))).toBe('invalid_state');
    expect(outcomeOf(await shop.tryBuy(sale, 'alice'))).toBe('limit_reached');
    expect((await shop.pay(order)).body.status).toBe('applied');
    await shop.expectBalanced(sale);
  });

  it.concurrent('is withdrawn or ordered, never both, when the two race', async () => {
    const sale = await emptySale();
    const buyerIds = names('racer', 20);
    await Promise.all(buyerIds.map((buyerId) => enter(sale, buyerId)));
    const adding = shop.adjustStock(sale, 20);
    const kept = [];
    for (const buyerId of buyerIds) if ((await withdraw(sale, buyerId)).status === 409) kept.push(buyerId);
    await adding;
    expect((await served(sale)).sort()).toEqual(kept.sort());
    await shop.expectBalanced(sale);
  });

  it.concurrent('is listed for operators, newest first and with its position', async () => {
    const sale = await emptySale();
    await enterInTurn(sale, ['a', 'b', 'c']);
    await withdraw(sale, 'b');
    await shop.untilPersisted(sale);
    const path = `/v1/admin/sales/${sale.id}/entries`;
    const entries = await Promise.all(['c', 'b', 'a'].map((buyerId) => entryOf(sale, buyerId)));
    expect(await shop.admin.list(`${path}?limit=2`)).toEqual(entries);
    expect(await shop.admin.list(`${path}?state=withdrawn`)).toEqual([entries[1]]);
    expect(outcomeOf(await shop.admin.get('/v1/admin/sales/none/entries'))).toBe('not_found');
    expect(outcomeOf(await shop.buyer('a').get(path))).toBe('unauthorized');
  });
});

describe('the line', () => {
  it.concurrent('gets units that expire, in turn, and the last is on sale again', async () => {
    const sale = await emptySale();
    await enterInTurn(sale, ['a', 'b']);
    await shop.adjustStock(sale, 1);
    for (const buyerId of ['a', 'b']) {
      const { orderId } = await untilEntryIs(sale, buyerId, 'ordered');
      await shop.outlast(await shop.readOrder({ id: orderId }));
    }
    expect(await served(sale)).toEqual(['a', 'b']);
    expect(outcomeOf(await shop.tryBuy(sale))).toBe(201);
  });

  it.concurrent('gets a refunded unit that is restocked', async () => {
    const { sale, orders } = await soldOut(1);
    const payment = await bodyOf(shop.pay(orders[0]!));
    await enter(sale, 'a');
    await shop.refund(payment, { restock: true });
    await untilEntryIs(sale, 'a', 'ordered');
    await shop.expectBalanced(sale);
  });

  it.concurrent('is one for each SKU, whatever the ids hold', async () => {
    const skus = ['A', 'A B', 'a', '{手机}😀'];
    const sale = await emptySale({ items: [...skus.map((sku) => item(sku, 0)), item('FREE', 1)] });
    const buyerIds = ['abc', 'ABC', 'abc ', "'\\😀", '1', '01', '%d', '('];
    for (const [at, buyerId] of buyerIds.entries()) await enter(sale, buyerId, { sku: skus[at % 4] });
    expect(await standings(sale, buyerIds)).toEqual([1, 1, 1, 1, 2, 2, 2, 2]);

    await shop.buy(sale, undefined, { sku: 'FREE' });
    await Promise.all(['A', skus[3]].map((sku) => shop.adjustStock(sale, 1, { sku })));
    await Promise.all([0, 3].map((at) => untilEntryIs(sale, buyerIds[at]!, 'ordered')));
    expect(await standings(sale, buyerIds)).toEqual(['ordered', 1, 1, 'ordered', 1, 2, 2, 1]);
    await shop.expectBalanced(sale);
  });

  it.concurrent('judges a limit only when a unit is free', async () => {
    const sale = await emptySale({ items: [item('A', 0), item('B', 2)] });
    await enterInTurn(sale, ['full', 'freed', 'last']);
    await shop.buy(sale, 'full', { sku: 'B' });
    await shop.cancel(await shop.buy(sale, 'freed', { sku: 'B' }));
    expect(await standings(sale, ['full', 'freed', 'last'])).toEqual([1, 2, 3]);

    await shop.adjustStock(sale, 1);
    await untilEntryIs(sale, 'freed', 'ordered');
    expect(await standings(sale, ['full', 'freed', 'last'])).toEqual(['lost', 'ordered', 1]);
    expect(await enter(sale, 'full')).toMatchObject({ state: 'waiting', position: 2 });
  });

  it.concurrent('lets nobody pass a large entry while unpaid orders could still fill it', async () => {
    const { sale, orders } = await soldOut(3, { limitPerBuyer: 4 });
    await enter(sale, 'four', { quantity: 4 });
    await enter(sale, 'two', { quantity: 2 });
    await enter(sale, 'also-two', { quantity: 2 });
    await enter(sale, 'one');
    const buyerIds = ['four', 'two', 'also-two', 'one'];

    await shop.cancel(orders[0]!);
    await untilEntryIs(sale, 'four', 'lost');
    expect(await standings(sale, buyerIds)).toEqual(['lost', 1, 2, 3]);
    expect(await shop.tryBuy(sale)).toMatchObject({ body: { code: 'sold_out', mayReturn: true } });

    await shop.cancel(orders[1]!);
    const { orderId } = await untilEntryIs(sale, 'two', 'ordered');
    await shop.cancel(orders[2]!);
    await shop.pay(await shop.readOrder({ id: orderId }));
    await untilEntryIs(sale, 'one', 'ordered');
    expect(await standings(sale, buyerIds)).toEqual(['lost', 'ordered', 'lost', 'ordered']);
    await shop.expectBalanced(sale);
  });

  it.concurrent('stands still during a pause, and while its item is inactive', async () => {
    const sale = await emptySale();
    const setActive = (active: boolean) =>
      bodyOf(shop.admin.put(`/v1/admin/sales/${sale.id}/items/${SKU}`, { active }));
    await enter(sale, 'a');
    await shop.control(sale, 'pause');
    await shop.adjustStock(sale, 1);
    expect(outcomeOf(await tryEnter(sale, 'b'))).toBe('paused');
    await setActive(false);
    await shop.control(sale, 'resume');
    expect(await standings(sale, ['a'])).toEqual([1]);
    await setActive(true);
    await untilEntryIs(sale, 'a', 'ordered');
  });

  it.concurrent('keeps a late payment from taking a unit, until nobody waits', async () => {
    const sale = await shop.openSale({ stock: 2, line: 'waitlist' });
    const [first, second] = await times(2, () => shop.buy(sale));
    await Promise.all([first!, second!].map((order) => shop.outlast(order)));
    await edit(sale, { limitPerBuyer: 2 });
    const holder = await shop.buy(sale, undefined, { quantity: 2 });
    await enter(sale, 'waiting');
    await shop.control(sale, 'pause');
    await shop.cancel(holder);

    expect((await shop.pay(first!)).body).toMatchObject({ status: 'refund_due', reason: 'late' });
    await withdraw(sale, 'waiting');
    expect((await shop.pay(second!)).body).toMatchObject({ status: 'applied' });
    await shop.expectBalanced(sale);
  });

  it.concurrent('is released when the sale ends, and its entries can be read once the sale has closed', async () => {
    const { sale, orders } = await soldOut(1, { latePaymentSeconds: 0 });
    await enterInTurn(sale, ['a', 'b']);
    await shop.control(sale, 'end');
    expect(await standings(sale, ['a', 'b'])).toEqual(['lost', 'lost']);
    await shop.cancel(orders[0]!);
    await shop.untilSaleIs(sale, 'closed');

    expect(await standings(sale, ['a', 'b'])).toEqual(['lost', 'lost']);
    expect(outcomeOf(await tryEnter(sale, 'a'))).toBe('ended');
    expect((await withdraw(sale, 'a')).body.state).toBe('lost');
    expect(await shop.admin.list(`/v1/admin/sales/${sale.id}/entries?state=lost`)).toHaveLength(2);
    expect(await shop.stock(sale)).toMatchObject({ available: 1 });
  });

  it.concurrent('is released when it is turned off, or its item is removed', async () => {
    const sale = await emptySale({ items: [item('A', 0), item('B', 0)] });
    await enter(sale, 'a');
    await enter(sale, 'b', { sku: 'B' });
    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}/items/B`));
    expect(await standings(sale, ['a', 'b'])).toEqual([1, 'lost']);

    await edit(sale, { line: 'off' });
    await shop.adjustStock(sale, 1);
    expect(outcomeOf(await shop.tryBuy(sale))).toBe(201);
    expect(await standings(sale, ['a'])).toEqual(['lost']);
    await shop.expectBalanced(sale);
  });

  it.concurrent("does not outlive a deleted sale's id", async () => {
    const id = unique('reused');
    await enter(await emptySale({ id }), 'a');
    await bodyOf(shop.admin.delete(`/v1/admin/sales/${id}`));
    const sale = await emptySale({ id });
    expect(outcomeOf(await withdraw(sale, 'a'))).toBe('not_found');
    expect((await enter(sale, 'b')).position).toBe(1);
  });
});
