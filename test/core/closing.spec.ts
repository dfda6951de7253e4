import {
  bodyOf,
  eventually,
  inSeconds,
  outcomeOf,
  SKU,
  tally,
  times,
  until,
  untilTime,
  useSharedShop,
} from '../support/index.js';
import { idsOf, REPLAYED } from './matchers.js';

const shop = useSharedShop();

/** A sale that has left Redis, with an order in each state that outlasts a sale. */
async function closedSale() {
  const sale = await shop.openSale({ latePaymentSeconds: 0 });
  const [paid, cancelled, expired] = await Promise.all([shop.buy(sale), shop.buy(sale), shop.buy(sale)]);
  const payment = await bodyOf(shop.pay(paid));
  await bodyOf(shop.cancel(cancelled));
  await shop.expire(expired);
  await bodyOf(shop.control(sale, 'end'));
  await shop.untilSaleIs(sale, 'closed');
  await eventually(async () => expect(await shop.keys(sale)).toEqual([]));
  return { sale, paid, cancelled, expired, payment };
}

describe('closing a sale', () => {
  it.concurrent('comes by itself, latePaymentSeconds after the end', async () => {
    const sale = await shop.openSale({ latePaymentSeconds: 300 });

    await shop.moveClockTo(sale.endsAt, { plusSeconds: 299 });
    await until(async () => (await shop.keys(sale)).length === 0);

    expect(Date.parse(shop.inSeconds(sale, -300))).toBeGreaterThanOrEqual(Date.parse(sale.endsAt));
    const closed = { ...sale, status: 'closed', items: [{ ...sale.items[0], status: 'ended' }] };
    expect(await shop.admin.list('/v1/admin/sales?status=closed')).toContainEqual(closed);
  });

  it.concurrent('waits for the last unpaid order, and counts from its end', async () => {
    const sale = await shop.openSale({ latePaymentSeconds: 300, paymentGraceSeconds: 0 });
    const [order, earlier] = await times(2, () => shop.buy(sale));
    await bodyOf(shop.admin.patch(`/v1/admin/orders/${order!.id}`, { expiresAt: inSeconds(3000) }));
    await shop.control(sale, 'end');
    await shop.outlast(earlier!);
    await shop.moveClockTo(shop.inSeconds(sale, 400));
    await untilTime(inSeconds(0.5));
    expect((await shop.readSale(sale)).status).toBe('ended');

    const cancelled = await bodyOf(shop.cancel(order!));
    await shop.moveClockTo(cancelled.updatedAt, { plusSeconds: 299 });
    await shop.untilSaleIs(sale, 'closed');

    expect(Date.parse(shop.inSeconds(sale, -300))).toBeGreaterThanOrEqual(Date.parse(cancelled.updatedAt));
  });

  it.concurrent('counts from an early end, follows an edit of latePaymentSeconds, and ignores a pause', async () => {
    const sale = await shop.openSale();
    await shop.control(sale, 'pause');
    await shop.control(sale, 'end');

    await bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { latePaymentSeconds: 1 }));

    await shop.untilSaleIs(sale, 'closed');
    expect((await shop.admin.delete(`/v1/admin/sales/${sale.id}`)).status).toBe(204);
    expect(outcomeOf(await shop.tryBuy(await shop.openSale({ id: sale.id })))).toBe(201);
  });

  it.concurrent('leaves the sale, its stock and its orders to be read and listed', async () => {
    const { sale, paid, cancelled, expired, payment } = await closedSale();
    const buyer = shop.buyer(paid.buyerId);

    await eventually(async () =>
      expect((await shop.anonymous.get(`/v1/sales/${sale.id}`)).body).toMatchObject({
        status: 'closed',
        items: [{ stock: 10, available: 9 }],
      }),
    );
    expect(await shop.stock(sale)).toMatchObject({ sku: SKU, total: 10, available: 9, reserved: 0, sold: 1 });
    expect((await buyer.get(`/v1/orders/${paid.id}`)).body).toEqual(payment.order);
    expect(await buyer.list(`/v1/orders?saleId=${sale.id}`)).toEqual([payment.order]);
    expect(outcomeOf(await buyer.get(`/v1/orders/${expired.id}`))).toBe('not_found');
    expect(idsOf((await shop.readOrder(paid)).payments)).toEqual([payment.id]);
    expect(idsOf(await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`)).sort()).toEqual(
      idsOf([paid, cancelled, expired]).sort(),
    );
    await shop.expectBalanced(sale);
    expect(await shop.keys(sale)).toEqual([]);
  });

  it.concurrent('ends purchases and edits, while repeats of an end or a cancel are still 200', async () => {
    const { sale, paid, cancelled, expired } = await closedSale();
    const path = `/v1/admin/sales/${sale.id}`;

    expect(tally(await times(2, (n) => shop.tryBuy(sale, undefined, { on: shop.instance(n) })))).toEqual({ ended: 2 });
    expect(outcomeOf(await shop.admin.post(`${path}/orders`, { sku: SKU, buyerId: 'bob' }))).toBe('ended');
    const edits = await Promise.all([
      shop.admin.patch(path, { title: 'New' }),
      shop.admin.put(`${path}/items/${SKU}`, { price: 1 }),
      shop.admin.delete(path),
      shop.adjustStock(sale, 1),
      shop.control(sale, 'pause'),
      shop.control(sale, 'resume'),
      shop.cancel(paid),
      shop.admin.patch(`/v1/admin/orders/${expired.id}`, { expiresAt: inSeconds(600) }),
    ]);
    expect(edits.map(outcomeOf)).toEqual(Array(8).fill('invalid_state'));
    expect(await shop.control(sale, 'end')).toMatchObject({ status: 200, body: { status: 'closed' } });
    expect(await shop.cancel(cancelled)).toMatchObject({ status: 200, body: { status: 'cancelled' } });
    expect(await shop.cancel(expired)).toMatchObject({ status: 200, body: { status: 'expired' } });
    expect(await shop.keys(sale)).toEqual([]);
  });

  it.concurrent('still records money that comes later, once', async () => {
    const { sale, paid, cancelled, expired, payment } = await closedSale();

    const copies = await times(8, (n) => shop.pay(expired, { reference: 'r', on: shop.instance(n) }));

    expect(tally(copies)).toEqual({ 201: 8 });
    expect(copies.filter(({ headers }) => !headers['idempotent-replayed'])).toMatchObject([
      { body: { status: 'refund_due', reason: 'late', order: { status: 'expired' } } },
    ]);
    expect(outcomeOf(await shop.pay(expired, { reference: 'r', amount: 1 }))).toBe('idempotency_conflict');
    expect(await shop.pay(paid, { reference: payment.reference })).toMatchObject({
      status: 201,
      headers: REPLAYED,
      body: payment,
    });
    expect((await shop.pay(paid)).body.reason).toBe('duplicate');
    expect((await shop.pay(cancelled)).body.reason).toBe('cancelled');
    expect((await shop.pay(cancelled, { amount: 1 })).body.reason).toBe('amount_mismatch');
    expect(await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}&status=refund_due`)).toHaveLength(4);
    await shop.expectBalanced(sale);
  });

  it.concurrent('still records refunds, and a restock once', async () => {
    const { sale, paid, payment } = await closedSale();
    const duplicate = await bodyOf(shop.pay(paid));
    expect((await shop.refund(duplicate, { restock: true })).body).toMatchObject({
      status: 'refunded',
      order: { status: 'paid' },
    });

    const refunds = await times(4, (n) => bodyOf(shop.refund(payment, { on: shop.instance(n) })));
    expect(refunds).toMatchObject(Array(4).fill({ status: 'refunded', order: { status: 'refunded', version: 3 } }));
    expect(await shop.stock(sale)).toMatchObject({ total: 9, available: 9, sold: 0 });
    await shop.expectBalanced(sale);

    await times(4, (n) => bodyOf(shop.refund(payment, { restock: true, on: shop.instance(n) })));
    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 10, sold: 0 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('loses no payment that arrives while the sale closes', async () => {
    const sale = await shop.openSale({ latePaymentSeconds: 1 });
    const order = await bodyOf(shop.cancel(await shop.buy(sale)));
    await shop.control(sale, 'end');
    const acknowledged: string[] = [];

    await times(2, (n) =>
      until(async () => {
        const reply = await shop.pay(order, { on: shop.instance(n) });
        acknowledged.push(reply.status === 201 ? reply.body.id : reply.body.code);
        return (await shop.keys(sale)).length === 0;
      }),
    );

    expect(idsOf(await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}`)).sort()).toEqual(acknowledged.sort());
  });

  it.concurrent('leaves its last marks in Redis for callers who still wait for their flush', async () => {
    const sale = await shop.openSale({ latePaymentSeconds: 0 });
    const meta = `${shop.prefix}:{${sale.id}}:meta`;
    await bodyOf(shop.control(sale, 'end'));

    const fenced = await until(async () => {
      const fields = await shop.redis.hgetall(meta);
      return !fields.verifiedOn && fields;
    });

    expect(fenced).toMatchObject({ state: 'closed', 'mark:1': expect.any(String) });
    await eventually(async () => expect(await shop.keys(sale)).toEqual([]));
  });

  it.concurrent("is audited from MySQL's own rows afterwards", async () => {
    const { sale, paid } = await closedSale();

    await shop.sql(`UPDATE orders SET status = 'cancelled' WHERE id = ?`, [paid.id]);

    expect((await shop.audit(sale)).ok).toBe(false);
  });
});
