import { bodyOf, invalidFields, outcomeOf, type Resource, SKU, until, useSharedShop } from '../support/index.js';

const shop = useSharedShop();

const edit = (sale: Resource, fields: object) => shop.admin.patch(`/v1/admin/sales/${sale.id}`, fields);
const setPrice = (sale: Resource, sku: string, price: number) =>
  bodyOf(shop.admin.put(`/v1/admin/sales/${sale.id}/items/${sku}`, { price }));
const setDeadline = (order: Resource, expiresAt: string) =>
  bodyOf(shop.admin.patch(`/v1/admin/orders/${order.id}`, { expiresAt }));
const shifted = (time: string, seconds: number) => new Date(Date.parse(time) + seconds * 1000).toISOString();

const ITEMS = ['A', 'B'].map((sku) => ({ sku, price: 100, stock: 5 }));
const LATE = { status: 'refund_due', reason: 'late', order: { status: 'expired' } };

/** Moves the clock so far past the order's deadline. Another order expires just then, which shows that expiry has looked. */
async function passDeadline(sale: Resource, order: Resource, seconds: number) {
  const { paymentGraceSeconds } = await shop.readSale(sale);
  const witness = await shop.buy(sale, undefined, { sku: sale.items.at(-1).sku });
  await setDeadline(witness, shifted(order.expiresAt, seconds - paymentGraceSeconds));
  await shop.moveClockTo(order.expiresAt, { plusSeconds: seconds });
  await shop.untilOrderIs(witness, 'expired');
}

describe("a sale's clock", () => {
  it.concurrent('moves on every instance and in lists, outlasts a rebuild, and leaves other sales alone', async () => {
    const times = { startsAt: shifted(new Date().toISOString(), 600) };
    const [moved, other] = await Promise.all([shop.openSale(times), shop.openSale(times)]);
    for (const on of shop.instances) expect(outcomeOf(await shop.tryBuy(moved, 'alice', { on }))).toBe('not_started');

    await shop.moveClockTo(moved.startsAt, { sale: moved, plusSeconds: -100 });
    expect(Number((await shop.tryBuy(moved)).headers['retry-after'])).toBeLessThanOrEqual(100);
    await shop.moveClockTo(moved.startsAt, { sale: moved });

    for (const on of shop.instances) await shop.buy(moved, undefined, { on });
    const live = (await shop.admin.list('/v1/admin/sales?status=live')).map(({ id }) => id);
    expect([live.includes(moved.id), live.includes(other.id)]).toEqual([true, false]);
    expect(outcomeOf(await shop.tryBuy(other))).toBe('not_started');
    await shop.rebuild(moved);
    expect((await shop.buy(moved)).createdAt >= moved.startsAt).toBe(true);
  });
});

describe('the payment grace', () => {
  it.concurrent('keeps the unit for a payer whose notification comes just after the deadline', async () => {
    const sale = await shop.openSale({ items: [{ sku: SKU, price: 1, stock: 1 }, ...ITEMS] });
    const order = await shop.buy(sale, 'alice');
    expect(order.expiresAt).toBe(shifted(order.createdAt, 900));

    await passDeadline(sale, order, 3);

    expect(outcomeOf(await shop.tryBuy(sale, 'bob'))).toBe('sold_out');
    expect((await shop.pay(order)).body).toMatchObject({ status: 'applied', order: { version: 2 } });
  });

  it.concurrent('follows a moved deadline, for a cart, through a rebuild, and keeps an ended sale open', async () => {
    const rules = { carts: true, limitPerBuyer: null, paymentGraceSeconds: 600, latePaymentSeconds: 0 };
    const sale = await shop.openSale({ items: ITEMS, ...rules });
    const { orders } = await shop.buyCart(sale, 'alice', { A: 1, B: 1 });
    const order = await setDeadline(orders[0], shifted(orders[0].expiresAt, 100));
    await shop.rebuild(sale);

    await passDeadline(sale, order, 500);
    await shop.control(sale, 'end');
    expect(await shop.readOrder(orders[1])).toMatchObject({ status: 'pending_payment', expiresAt: order.expiresAt });
    await shop.expectBalanced(sale);

    await shop.moveClockTo(order.expiresAt, { plusSeconds: 600 });
    await shop.untilSaleIs(sale, 'closed');
    expect((await shop.readOrder(orders[1])).expiredAt >= shifted(order.expiresAt, 600)).toBe(true);
  });

  it.concurrent('adds nothing to a hold that outlasts it', async () => {
    const sale = await shop.openSale({ paymentGraceSeconds: 600 });
    const order = await shop.buy(sale);
    const heldUntil = shifted(order.expiresAt, 1000);
    await shop.sql('INSERT INTO payment_holds (order_id, held_until) VALUES (?, ?)', [
      BigInt(order.id),
      Date.parse(heldUntil),
    ]);

    await passDeadline(sale, order, 900);
    expect(await shop.readOrder(order)).toMatchObject({ status: 'pending_payment' });
    await shop.expectBalanced(sale);

    await shop.moveClockTo(heldUntil);
    await shop.untilOrderIs(order, 'expired');
  });

  it.concurrent.each([
    [9, 0],
    [29, 2],
    [900, 30],
  ])('is by default, for a window of %d seconds, %d', async (paymentWindowSeconds, grace) => {
    const sale = await shop.openSale({ paymentWindowSeconds });
    const order = await shop.buy(sale);

    await shop.moveClockTo(order.expiresAt, { plusSeconds: grace - 1 });
    await shop.untilOrderIs(order, 'expired');

    const afterMs = Date.parse((await shop.readOrder(order)).expiredAt) - Date.parse(order.expiresAt);
    expect([sale.paymentGraceSeconds, afterMs >= grace * 1000]).toEqual([grace, true]);
  });

  it.concurrent('follows the window until it is set, and is copied to a rehearsal', async () => {
    const sale = await shop.openSale();
    const graceAfter = async (fields: object) => (await bodyOf(edit(sale, fields))).paymentGraceSeconds;

    expect(await graceAfter({ paymentWindowSeconds: 60 })).toBe(6);
    expect(await graceAfter({ paymentGraceSeconds: 0 })).toBe(0);
    await shop.rebuild(sale);
    expect(await graceAfter({ paymentWindowSeconds: 100 })).toBe(0);
    expect(await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/rehearsals`, {}))).toMatchObject({
      paymentGraceSeconds: 0,
    });
    expect(await graceAfter({ paymentGraceSeconds: null })).toBe(10);
    for (const paymentGraceSeconds of [-1, 3601, 0.5, '5']) {
      expect(await invalidFields(edit(sale, { paymentGraceSeconds }))).toEqual(['paymentGraceSeconds']);
    }
  });
});

describe('a late payment', () => {
  it.concurrent('is a refund due while its item costs more, and revives the order if it costs less', async () => {
    const sale = await shop.openSale({ price: 100 });
    const order = await shop.buy(sale);
    await shop.expire(order);

    await setPrice(sale, SKU, 100_000);
    expect((await shop.pay(order)).body).toMatchObject(LATE);
    await setPrice(sale, SKU, 99);
    expect((await shop.pay(order)).body).toMatchObject({ status: 'applied' });
    await shop.expectBalanced(sale);
  });

  it.concurrent('is a refund due if one item of its cart costs more, though the whole costs less', async () => {
    const sale = await shop.openSale({ items: ITEMS, carts: true, limitPerBuyer: null });
    const cart = await shop.buyCart(sale, 'alice', { A: 1, B: 1 });
    await shop.expire(cart.orders[0]);

    await Promise.all([setPrice(sale, 'A', 1), setPrice(sale, 'B', 101)]);

    expect((await shop.pay(cart)).body).toMatchObject(LATE);
    await shop.expectBalanced(sale);
  });

  it.concurrent('is a refund due while its buyer is banned, who can still pay in time at the old price', async () => {
    const sale = await shop.openSale({ price: 100, limitPerBuyer: null });
    const expired = await shop.buy(sale);
    const unpaid = await shop.buy(sale, expired.buyerId);
    await shop.expire(expired);
    const ban = `/v1/admin/bans/${expired.buyerId}`;
    await bodyOf(shop.admin.put(ban, {}));

    const late = await bodyOf(shop.pay(expired));
    expect(late).toMatchObject(LATE);
    await setPrice(sale, SKU, 101);
    expect((await shop.pay(unpaid)).body).toMatchObject({ status: 'applied' });

    await Promise.all([shop.admin.delete(ban), setPrice(sale, SKU, 100)]);
    await until(() => shop.buy(sale, expired.buyerId));
    expect((await shop.pay(expired, { reference: late.reference })).body).toMatchObject(LATE);
    expect((await shop.pay(expired)).body).toMatchObject({ status: 'applied' });
    await shop.expectBalanced(sale);
  });
});
