import { actionsOf, names } from '../fair/actions.js';
import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  times,
  unique,
  useSharedShop,
} from '../support/index.js';

const shop = useSharedShop();
const { enter, inboxOf, untilEntryIs, untilInboxHas } = actionsOf(shop);

const reason = '价格错了: "¥9.99"\t\\ was\n¥999';
const cancelUnpaid = (sale: Resource, body: object = { reason }, key?: string) =>
  shop.admin.post(`/v1/admin/sales/${sale.id}/cancel-unpaid`, body, { key });
const statusesOf = (orders: Resource[]) => Promise.all(orders.map(async (one) => (await shop.readOrder(one)).status));
const openCartSale = (skus: string[]) =>
  shop.openSale({ carts: true, limitPerBuyer: null, items: skus.map((sku) => ({ sku, price: 100, stock: 1000 })) });
const oneOfEach = (skus: string[]) => Object.fromEntries(skus.map((sku) => [sku, 1]));

describe('cancelling all unpaid orders', () => {
  it.concurrent('returns their units, tells each buyer why, and is logged once', async () => {
    const sale = await shop.openSale({ maxLapsedOrders: 1 });
    const [paid, expired, unpaid] = await times(3, () => shop.buy(sale));
    await shop.pay(paid);
    await shop.expire(expired);

    expect(await bodyOf(cancelUnpaid(sale))).toEqual({ cancelled: 1 });
    expect(await bodyOf(cancelUnpaid(sale))).toEqual({ cancelled: 0 });

    expect(await statusesOf([paid, expired, unpaid])).toEqual(['paid', 'expired', 'cancelled']);
    expect(await shop.stock(sale)).toMatchObject({ available: 9, reserved: 0, sold: 1 });
    expect(await untilInboxHas(unpaid.buyerId, 1)).toMatchObject([
      { type: 'order.cancelled', data: { id: unpaid.id, cancelReason: reason } },
    ]);
    expect((await shop.tryBuy(sale, unpaid.buyerId)).status).toBe(201);
    const log = `/v1/admin/activity?saleId=${sale.id}&action=cancelUnpaid`;
    await eventually(async () =>
      expect(await shop.admin.list(log)).toMatchObject([{ details: { reason, cancelled: 1 } }]),
    );
    await shop.expectBalanced(sale);
  });

  it.concurrent('takes one item with the whole carts that hold it', async () => {
    const sale = await openCartSale(['A', 'B', 'C']);
    const alone = [await shop.buy(sale, undefined, { sku: 'B' }), await shop.buy(sale, undefined, { sku: 'A' })];
    const withIt = await shop.buyCart(sale, unique('buyer'), { A: 1, B: 2 });
    const without = await shop.buyCart(sale, unique('buyer'), { A: 1, C: 1 });

    expect(await bodyOf(cancelUnpaid(sale, { reason, sku: 'B' }))).toEqual({ cancelled: 3 });

    expect(await statusesOf(alone)).toEqual(['cancelled', 'pending_payment']);
    expect(await statusesOf(withIt.orders)).toEqual(['cancelled', 'cancelled']);
    expect(await statusesOf(without.orders)).toEqual(['pending_payment', 'pending_payment']);
    await shop.expectBalanced(sale);
  });

  it.concurrent('leaves the orders that the line makes of the freed units', async () => {
    const sale = await shop.openSale({ stock: 1, line: 'waitlist' });
    const next = unique('next');
    await shop.buy(sale);
    await enter(sale, next);

    expect(await bodyOf(cancelUnpaid(sale))).toEqual({ cancelled: 1 });

    const { orderId } = await untilEntryIs(sale, next, 'ordered');
    expect(await statusesOf([{ id: orderId }])).toEqual(['pending_payment']);
  });

  it.concurrent('names what is wrong with a request, and cancels nothing', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);

    expect(await invalidFields(cancelUnpaid(sale, {}))).toEqual(['reason']);
    expect(await invalidFields(cancelUnpaid(sale, { reason, sku: '' }))).toEqual(['sku']);
    expect(await invalidFields(cancelUnpaid(sale, { reason, sku: null }))).toEqual(['sku']);
    expect(outcomeOf(await cancelUnpaid(sale, { reason, sku: 'TYPO' }))).toBe('not_found');
    expect(outcomeOf(await cancelUnpaid({ id: 'no-such-sale' }))).toBe('not_found');
    expect(await statusesOf([order])).toEqual(['pending_payment']);
  });

  it.concurrent('finds none in a closed sale', async () => {
    const sale = await shop.openSale({ latePaymentSeconds: 0 });
    await shop.control(sale, 'end');
    await shop.untilSaleIs(sale, 'closed');
    expect(await bodyOf(cancelUnpaid(sale))).toEqual({ cancelled: 0 });
  });
});

describe('with an Idempotency-Key', () => {
  it.concurrent("answers a repeat with the first call's count, and leaves the orders made since", async () => {
    const sale = await shop.openSale();
    await times(5, () => shop.buy(sale));
    expect(await times(2, () => bodyOf(cancelUnpaid(sale, { reason }, 'once')))).toEqual(
      Array(2).fill({ cancelled: 5 }),
    );
    const later = await shop.buy(sale);

    expect(await cancelUnpaid(sale, { reason }, 'once')).toMatchObject({
      body: { cancelled: 5 },
      headers: { 'idempotent-replayed': 'true' },
    });
    expect(outcomeOf(await cancelUnpaid(sale, { reason: 'Another' }, 'once'))).toBe('idempotency_conflict');
    expect(await statusesOf([later])).toEqual(['pending_payment']);
    expect(await bodyOf(cancelUnpaid(sale, { reason }, 'anew'))).toEqual({ cancelled: 1 });
  });

  it.concurrent('finishes a call that was cut short, and counts its orders too', async () => {
    const sale = await openCartSale(['A', 'B']);
    const request = { reason, sku: 'A' };
    await shop.buy(sale);
    await bodyOf(cancelUnpaid(sale, request, 'cut'));
    const [cart, other] = [
      await shop.buyCart(sale, unique('buyer'), { A: 1, B: 1 }),
      await shop.buy(sale, undefined, { sku: 'B' }),
    ];
    // As if it had been asked after the cart was made, and had stopped after its first order.
    const askedAtMs = Date.parse(other.createdAt);
    await shop.sql('UPDATE unpaid_cancellations SET cancelled = NULL, asked_at = ? WHERE sale_id = ?', [
      askedAtMs,
      sale.id,
    ]);
    await shop.sql('UPDATE orders SET cancelled_at = ? WHERE sale_id = ? AND cancelled_at > 0', [askedAtMs, sale.id]);
    await shop.moveClockTo(other.createdAt, { sale, plusSeconds: 5 });
    const later = await shop.buy(sale);

    expect(await bodyOf(cancelUnpaid(sale, request, 'cut'))).toEqual({ cancelled: 3 });
    expect(await statusesOf([cart, other, later])).toEqual(['cancelled', 'pending_payment', 'pending_payment']);
  });
});

describe('over several steps', () => {
  it('splits no cart, loses no payment, and misses no order whose deadline moves', async () => {
    const skus = names('SKU', 19);
    const sale = await openCartSale(skus);
    const carts = await times(120, () => shop.buyCart(sale, unique('buyer'), oneOfEach(skus)));
    const [payers, movers] = [carts.slice(0, 40), carts.slice(40, 60)];

    const early = payers.slice(0, 5).map((cart) => bodyOf(shop.pay(cart)));
    const cancelling = bodyOf(cancelUnpaid(sale));
    const racing = payers.slice(5).map((cart) => bodyOf(shop.pay(cart)));
    const moves = movers.map(({ id }, at) =>
      shop.admin.patch(`/v1/admin/orders/${id}`, { expiresAt: inSeconds(at % 2 ? 300 : 3000) }),
    );
    const payments = await Promise.all([...early, ...racing]);
    const [{ cancelled }] = await Promise.all([cancelling, ...moves]);

    const paidIds = payments.filter(({ status }) => status === 'applied').map(({ orderId }) => orderId);
    for (const payment of payments.filter(({ orderId }) => !paidIds.includes(orderId))) {
      expect(payment).toMatchObject({ status: 'refund_due', reason: 'cancelled' });
    }
    expect(cancelled).toBe((carts.length - paidIds.length) * skus.length);
    const stored = await shop.sql(
      'SELECT cart_id, status FROM orders WHERE sale_id = ? GROUP BY cart_id, status ORDER BY cart_id',
      [sale.id],
    );
    expect(stored.map((row: any) => `${row.cart_id} ${row.status}`)).toEqual(
      carts.map(({ id }) => `${id} ${paidIds.includes(id) ? 'paid' : 'cancelled'}`).sort(),
    );
    await shop.expectBalanced(sale);
  });
});

describe('the message of a cancel', () => {
  it("comes for the shop's cancel, also with no reason, and not for the buyer's own", async () => {
    const sale = await openCartSale(['A', 'B']);
    const buyerId = unique('buyer');
    await bodyOf(shop.cancel(await shop.buy(sale, buyerId)));
    await bodyOf(shop.cancel(await shop.buyCart(sale, buyerId, { A: 1, B: 1 })));
    const cart = await shop.buyCart(sale, buyerId, { A: 1, B: 1 });
    await bodyOf(shop.admin.post(`/v1/admin/orders/${cart.id}/cancel`));

    await eventually(async () => expect((await inboxOf(buyerId))[0].data.id).toBe(cart.orders[1].id));
    expect(await untilInboxHas(buyerId, 2)).toMatchObject(
      cart.orders.map(({ id }: Resource) => ({ type: 'order.cancelled', data: { id, cancelReason: null } })),
    );
  });
});
