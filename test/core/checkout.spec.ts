import { AdminClient } from '../../src/client/index.js';
import {
  ADMIN_TOKEN,
  bodyOf,
  invalidFields,
  outcomeOf,
  type Resource,
  tally,
  times,
  useSharedShop,
} from '../support/index.js';

const shop = useSharedShop();

const ITEMS = [
  { sku: 'RUNNER', title: 'Runner "42"\r\n跑鞋', price: 18_000, stock: 50 },
  { sku: 'SOCKS', title: 'Socks', price: 1500, stock: 50 },
  { sku: 'GIFT', title: 'Gift', price: 0, stock: 50 },
  { sku: 'STICKER', title: 'Sticker', price: 0, stock: 50 },
];

const openSale = (fields = {}) => shop.openSale({ items: ITEMS, carts: true, limitPerBuyer: null, ...fields });
const outcome = async (order: Resource, fields = {}) => outcomeOf(await shop.checkOut(order, fields));
const referenceOf = async (order: Resource) => (await shop.readOrder(order)).checkoutReference;
const secondsAfter = (time: string, seconds: number) => new Date(Date.parse(time) + seconds * 1000).toISOString();
const cancelAsShop = ({ id }: Resource) => bodyOf(shop.admin.post(`/v1/admin/orders/${id}/cancel`));

async function updatesOf(sale: Resource) {
  await shop.untilPersisted(sale);
  const { data } = await bodyOf(shop.admin.get(`/v1/admin/events?saleId=${sale.id}&limit=1000`));
  return data.filter(({ type }: Resource) => type === 'order.updated').map((event: Resource) => event.data);
}

describe('a checkout', () => {
  it.concurrent('says what to charge for an order, and shows its reference wherever the order is', async () => {
    const sale = await openSale();
    const order = await shop.buy(sale, undefined, { sku: 'SOCKS', quantity: 2 });
    const { id, buyerId, expiresAt } = order;
    const client = new AdminClient({ baseUrl: shop.url, token: ADMIN_TOKEN });

    const result = await client.startCheckout(id, { buyerId, reference: 'W-1042' });

    expect(result.ok && result.data).toEqual({
      id,
      saleId: sale.id,
      buyerId,
      reference: 'W-1042',
      currency: 'CNY',
      amount: 3000,
      expiresAt,
      lines: [{ orderId: id, sku: 'SOCKS', title: 'Socks', quantity: 2, unitPrice: 1500 }],
    });
    expect(await shop.readOrder(order)).toMatchObject({ status: 'pending_payment', checkoutReference: 'W-1042' });
    expect(await updatesOf(sale)).toMatchObject([{ id, version: 2, checkoutReference: 'W-1042' }]);
    expect((await shop.admin.get(`/v1/admin/sales/${sale.id}/orders.csv`)).bytes.toString()).toContain('W-1042');
  });

  it.concurrent('takes a whole cart, whichever of its orders is named', async () => {
    const sale = await openSale();
    const cart = await shop.buyCart(sale, 'alice', { GIFT: 1, RUNNER: 1, SOCKS: 2, STICKER: 1 });
    const [gift, runner, socks, sticker] = cart.orders;

    const checkout = await bodyOf(shop.checkOut(socks, { reference: 'W-1', holdSeconds: 1000 }));

    expect(checkout).toMatchObject({ id: cart.id, amount: 21_000 });
    expect(checkout.lines).toEqual([
      { orderId: gift.id, sku: 'GIFT', title: 'Gift', quantity: 1, unitPrice: 0 },
      { orderId: runner.id, sku: 'RUNNER', title: ITEMS[0]!.title, quantity: 1, unitPrice: 18_000 },
      { orderId: socks.id, sku: 'SOCKS', title: 'Socks', quantity: 2, unitPrice: 1500 },
      { orderId: sticker.id, sku: 'STICKER', title: 'Sticker', quantity: 1, unitPrice: 0 },
    ]);
    expect(await updatesOf(sale)).toMatchObject(
      Array(4).fill({ checkoutReference: 'W-1', expiresAt: checkout.expiresAt }),
    );
    expect([await outcome(gift), await outcome(runner)]).toEqual(['in_checkout', 'in_checkout']);
    expect(await bodyOf(shop.pay(checkout))).toMatchObject({ status: 'applied' });
    expect(await outcome(gift, { reference: 'W-1' })).toBe('invalid_state');
    await shop.expectBalanced(sale);
  });

  it.concurrent("gives one order to one of the store's carts, however many ask at once", async () => {
    const order = await shop.buy(await openSale());

    const replies = await times(20, (n) => shop.checkOut(order, { on: shop.instance(n) }));

    expect(tally(replies)).toEqual({ 200: 1, in_checkout: 19 });
    expect(new Set(replies.map(({ body }) => body.reference))).toEqual(new Set([await referenceOf(order)]));
  });

  it.concurrent('answers each of a crowd with its own order, once MySQL has it', async () => {
    const sale = await openSale();
    // So large that one script cannot take them all.
    const metadata = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`note-${n}`, 'x'.repeat(500)]));
    const orders = await times(40, () => shop.buy(sale, undefined, { metadata }));

    await times(40, async (n) => {
      const { id, reference } = await bodyOf(shop.checkOut(orders[n]!, { reference: `W-${n}` }));
      const [row] = await shop.sql('SELECT checkout_reference AS bound FROM orders WHERE id = ?', [BigInt(id)]);
      expect([id, reference, row.bound]).toEqual([orders[n]!.id, `W-${n}`, `W-${n}`]);
    });

    await shop.expectBalanced(sale);
  });

  it.concurrent('can be repeated, and is logged only when it changes something', async () => {
    const sale = await openSale();
    const order = await shop.buy(sale);

    const first = await shop.checkOut(order, { reference: 'W-1' });
    const repeat = await shop.checkOut(order, { reference: 'W-1', on: shop.instance(1) });

    expect(repeat.body).toEqual(first.body);
    expect([first, repeat].map(({ headers }) => headers['idempotent-replayed'])).toEqual([undefined, 'true']);
    expect(await updatesOf(sale)).toHaveLength(1);
    const entries = await shop.admin.list(`/v1/admin/activity?saleId=${sale.id}&action=startCheckout`);
    expect(entries.map(({ resourceId, details }) => [resourceId, details])).toEqual([[order.id, { reference: 'W-1' }]]);
  });

  it.concurrent('moves to another reference only if that names the one it replaces', async () => {
    const order = await shop.buy(await openSale());
    await bodyOf(shop.checkOut(order, { reference: 'W-1', replaces: 'never-bound' }));

    expect(await outcome(order, { reference: 'w-1' })).toBe('in_checkout');
    expect(await outcome(order, { reference: 'W-2', replaces: 'W-0' })).toBe('in_checkout');
    expect(await outcome(order, { reference: 'W-2', replaces: 'W-1' })).toBe(200);
    expect(await outcome(order, { reference: 'W-2', replaces: 'W-1' })).toBe(200);
    expect(await outcome(order, { reference: 'W-3', replaces: 'W-1' })).toBe('in_checkout');

    expect((await shop.checkOut(order, { reference: 'W-1' })).body).toMatchObject({ status: 409, reference: 'W-2' });
  });

  it.concurrent.each<[string, (order: Resource) => Promise<unknown>]>([
    ['paid', (order) => bodyOf(shop.pay(order))],
    ['cancelled', (order) => bodyOf(shop.cancel(order))],
    ['expired', (order) => shop.outlast(order)],
    ['refunded', async (order) => bodyOf(shop.refund(await bodyOf(shop.pay(order))))],
  ])('is refused once the order is %s, also as a repeat', async (status, end) => {
    const order = await shop.buy(await openSale());
    await bodyOf(shop.checkOut(order, { reference: 'W-1' }));

    await end(order);

    for (const reference of ['W-1', 'W-2']) {
      const { body } = await shop.checkOut(order, { reference });
      expect(body).toMatchObject({ code: 'invalid_state', detail: expect.stringContaining(status) });
    }
    expect(await referenceOf(order)).toBe('W-1');
  });

  it.concurrent("does not find another buyer's order, nor a test for a real one or the other way round", async () => {
    const [real, test] = [await shop.buy(await openSale(), 'alice'), await shop.buy(await openSale({ test: true }))];

    const outcomes = await Promise.all([
      outcome(real, { buyerId: 'ALICE' }),
      outcome(real, { test: true }),
      outcome(test),
      outcome({ ...real, id: '1' }),
      outcome({ ...real, id: 'W-1' }),
    ]);

    expect(outcomes).toEqual(Array(5).fill('not_found'));
    expect([await outcome(real, { test: false }), await outcome(test, { test: true })]).toEqual([200, 200]);
    expect(await outcome(real, { buyerId: 'bob' })).toBe('not_found');
  });

  it.concurrent.each<[string, unknown]>([
    ['buyerId', undefined],
    ['reference', undefined],
    ['reference', ''],
    ['reference', 'x'.repeat(256)],
    ['reference', 'W\t1'],
    ['replaces', ''],
    ['holdSeconds', -1],
    ['holdSeconds', 604_801],
    ['test', 'true'],
  ])('names a wrong %s (%#)', async (field, value) => {
    expect(await invalidFields(shop.checkOut({ id: '1', buyerId: 'alice' }, { [field]: value }))).toEqual([field]);
  });

  it.concurrent('keeps its reference and its deadline through a rebuild', async () => {
    const sale = await openSale();
    const order = await shop.buy(sale);
    const reference = `"o'b\\%?${'😀'.repeat(247)} `;
    const checkout = await bodyOf(shop.checkOut(order, { reference, holdSeconds: 604_800 }));

    await shop.rebuild(sale);

    expect(await outcome(order)).toBe('in_checkout');
    expect(await bodyOf(shop.checkOut(order, { reference }))).toEqual({ ...checkout, reference });
    await shop.expectBalanced(sale);
  });

  it.concurrent('is checked by the audit, which finds a cart that is in two', async () => {
    const sale = await openSale();
    const cart = await shop.buyCart(sale, 'alice', { RUNNER: 1, SOCKS: 1 });
    await bodyOf(shop.checkOut(cart, { reference: 'W-1' }));
    const store = (reference: string) =>
      shop.sql('UPDATE orders SET checkout_reference = ? WHERE id = ?', [reference, BigInt(cart.id)]);

    await store('W-2');
    const { findings } = await shop.audit(sale);
    await store('W-1');

    expect(findings).toContainEqual(expect.objectContaining({ code: 'cart_split' }));
    await shop.expectBalanced(sale);
  });
});

describe("a checkout's hold", () => {
  it.concurrent('gives a late starter two minutes, and repeats cannot stretch it further', async () => {
    const sale = await openSale();
    const order = await shop.buy(sale);
    const deadline = async (fields = {}) =>
      (await bodyOf(shop.checkOut(order, { reference: 'W-1', ...fields }))).expiresAt;
    await shop.moveClockTo(order.expiresAt, { sale, plusSeconds: -60 });

    const earliest = shop.inSeconds(sale, 120);
    const first = Date.parse(await deadline());
    expect(first).toBeGreaterThanOrEqual(Date.parse(earliest));
    expect(first).toBeLessThanOrEqual(Date.parse(shop.inSeconds(sale, 120)));

    // Past the first deadline and its grace.
    await shop.moveClockTo(order.expiresAt, { sale, plusSeconds: 40 });
    const last = secondsAfter(order.expiresAt, 120);
    expect([await deadline(), await deadline(), await deadline({ holdSeconds: 0 })]).toEqual([last, last, last]);

    await shop.expectBalanced(sale);
    await shop.outlast(await shop.readOrder(order));
  });

  it.concurrent('is refused, and binds nothing, if it would end in the past', async () => {
    const sale = await openSale({ paymentGraceSeconds: 600 });
    const order = await shop.buy(sale);
    await shop.moveClockTo(order.expiresAt, { sale, plusSeconds: 121 });

    expect((await shop.checkOut(order)).body).toMatchObject({ code: 'invalid_state', detailCode: 'checkout_too_late' });
    expect(await shop.readOrder(order)).toMatchObject({ status: 'pending_payment', version: 1 });

    const { expiresAt } = await bodyOf(shop.checkOut(order, { holdSeconds: 300 }));
    expect(expiresAt).toBe(secondsAfter(order.expiresAt, 300));
  });
});

describe.each(['open', 'closed'])('in a sale that is %s, the checkout', (state) => {
  async function reach(sale: Resource) {
    if (state === 'open') return;
    await bodyOf(shop.control(sale, 'end'));
    await shop.untilSaleIs(sale, 'closed');
  }

  it.concurrent('binds a free order for good, however late', async () => {
    const sale = await openSale({ latePaymentSeconds: 0 });
    const order = await shop.buy(sale, undefined, { sku: 'GIFT' });
    await shop.moveClockTo(order.expiresAt, { sale, plusSeconds: 600 });
    await reach(sale);
    expect([await outcome(order, { buyerId: 'bob' }), await outcome(order, { test: true })]).toEqual([
      'not_found',
      'not_found',
    ]);

    const checkout = await bodyOf(shop.checkOut(order, { reference: 'W-1' }));

    expect(checkout).toMatchObject({ id: order.id, amount: 0, expiresAt: order.expiresAt, lines: [{ title: 'Gift' }] });
    expect(await bodyOf(shop.checkOut(order, { reference: 'W-1' }))).toEqual(checkout);
    const { body } = await shop.checkOut(order, { reference: 'W-2', replaces: 'W-1' });
    expect(body).toMatchObject({ code: 'in_checkout', reference: 'W-1' });
    expect(await updatesOf(sale)).toMatchObject([{ status: 'paid', checkoutReference: 'W-1' }]);
    await shop.expectBalanced(sale);
  });

  it.concurrent('leaves out the cancelled orders of a free cart, and takes no paid cart for a free one', async () => {
    const sale = await openSale({ latePaymentSeconds: 0 });
    const free = await shop.buyCart(sale, 'alice', { GIFT: 1, STICKER: 1 });
    const paid = await shop.buyCart(sale, 'bob', { GIFT: 1, SOCKS: 1 });
    const cancelled = await shop.buy(sale, 'carol', { sku: 'GIFT' });
    await Promise.all([cancelAsShop(free), cancelAsShop(cancelled), bodyOf(shop.pay(paid))]);
    await reach(sale);

    expect(await bodyOf(shop.checkOut(free))).toMatchObject({ id: free.id, lines: [{ sku: 'STICKER' }] });
    expect([await outcome(paid), await outcome(cancelled)]).toEqual(['invalid_state', 'invalid_state']);
    await shop.expectBalanced(sale);
  });
});
