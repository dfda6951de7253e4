import {
  bodyOf,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  SKU,
  tally,
  times,
  unique,
  untilTime,
  useSharedShop,
} from '../support/index.js';
import { A_TIME, AN_ID, idsOf, REPLAYED } from './matchers.js';

const shop = useSharedShop();

async function expiredOrder(fields: Record<string, unknown> = {}, quantity = 1) {
  const sale = await shop.openSale(fields);
  const order = await shop.buy(sale, 'alice', { quantity });
  await shop.outlast(order);
  await untilTime(inSeconds(0.25));
  return { sale, order };
}

async function paidOrder(fields: Record<string, unknown> = {}) {
  const sale = await shop.openSale({ limitPerBuyer: 2, ...fields });
  const order = await shop.buy(sale, 'alice', { quantity: 2 });
  return { sale, order, payment: await bodyOf(shop.pay(order)) };
}

const paymentsOf = (sale: Resource, query = '') => shop.admin.list(`/v1/admin/payments?saleId=${sale.id}${query}`);

describe('a payment', () => {
  it.concurrent('pays an order straight after its 201, and is in MySQL when it is acknowledged', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);

    const reply = await shop.pay(order, { provider: 'wechat', reference: '4200001234', on: shop.instance(1) });

    expect(await shop.sql('SELECT status FROM orders WHERE id = ?', [order.id])).toEqual([{ status: 'paid' }]);
    const payment = {
      id: AN_ID,
      orderId: order.id,
      saleId: sale.id,
      provider: 'wechat',
      reference: '4200001234',
      amount: 99900,
      adjustment: 0,
      currency: 'CNY',
      status: 'applied',
      reason: null,
      createdAt: A_TIME,
      refundedAt: null,
      refundedAmount: 0,
      dueAmount: 0,
      dispute: null,
      test: false,
    };
    const paid = { ...order, status: 'paid', version: 2, updatedAt: A_TIME };
    expect([reply.status, reply.body]).toEqual([201, { ...payment, order: paid }]);
    expect(await paymentsOf(sale)).toEqual([payment]);
    expect(await shop.readOrder(order)).toMatchObject({ ...paid, payments: [payment] });
    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 9, reserved: 0, sold: 1 });
  });

  it.concurrent.each([800, -900, -99900])('is applied with an adjustment of %d', async (adjustment) => {
    const order = await shop.buy(await shop.openSale());

    const { body } = await shop.pay(order, { amount: 99900 + adjustment, adjustment });

    expect(body).toMatchObject({
      status: 'applied',
      adjustment,
      amount: 99900 + adjustment,
      order: { amount: 99900, status: 'paid' },
    });
  });

  it.concurrent.each([{ amount: 99899 }, { amount: 99901 }, { currency: 'JPY' }, { adjustment: 1 }, { amount: 9e15 }])(
    'is a refund due with %j, and leaves the order to be paid',
    async (wrong) => {
      const sale = await shop.openSale();
      const order = await shop.buy(sale);

      expect(await shop.pay(order, wrong)).toMatchObject({
        status: 201,
        body: { ...wrong, status: 'refund_due', reason: 'amount_mismatch', order },
      });

      expect((await shop.pay(order)).body.status).toBe('applied');
      expect((await shop.pay(order, wrong)).body.reason).toBe('amount_mismatch');
      await shop.expectBalanced(sale);
    },
  );

  it.concurrent('pays in a paused or ended sale', async () => {
    const sale = await shop.openSale();
    const [first, second] = await times(2, () => shop.buy(sale));

    await shop.control(sale, 'pause');
    expect((await shop.pay(first!)).body.status).toBe('applied');
    await shop.control(sale, 'end');
    expect((await shop.pay(second!)).body.status).toBe('applied');
  });

  it.concurrent('is applied once when the buyer pays through two providers', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);

    const replies = await times(2, (n) =>
      shop.pay(order, { provider: ['wechat', 'alipay'][n], reference: 'same', on: shop.instance(n) }),
    );

    expect(replies.map(({ body }) => `${body.status} ${body.reason}`).sort()).toEqual([
      'applied null',
      'refund_due duplicate',
    ]);
    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', version: 2, payments: [{}, {}] });
    expect(await shop.stock(sale)).toMatchObject({ sold: 1 });
  });

  it.concurrent('is a refund due for a cancelled or refunded order', async () => {
    const { sale, order, payment } = await paidOrder();
    const cancelled = await bodyOf(shop.cancel(await shop.buy(sale)));
    await shop.refund(payment);

    expect((await shop.pay(cancelled)).body).toMatchObject({
      status: 'refund_due',
      reason: 'cancelled',
      order: cancelled,
    });
    expect((await shop.pay(order)).body).toMatchObject({
      status: 'refund_due',
      reason: 'duplicate',
      order: { status: 'refunded' },
    });
    await shop.expectBalanced(sale);
  });

  it.concurrent('is recorded once when it arrives 20 times at once', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);

    const replies = await times(20, (n) => shop.pay(order, { reference: 'r', on: shop.instance(n) }));

    expect(tally(replies)).toEqual({ 201: 20 });
    expect(replies.filter(({ headers }) => !headers['idempotent-replayed'])).toHaveLength(1);
    expect([...new Set(replies.map(({ body }) => body.id))]).toEqual(idsOf(await paymentsOf(sale)));
  });

  it.concurrent('is replayed as it is now, and conflicts with other money under its reference', async () => {
    const { sale, order, payment } = await paidOrder();
    const { reference } = payment;
    const refunded = await bodyOf(shop.refund(payment));

    expect(await shop.pay(order, { reference, adjustment: 0 })).toMatchObject({
      status: 201,
      headers: REPLAYED,
      body: refunded,
    });
    for (const other of [{ amount: 1 }, { currency: 'USD' }, { adjustment: 5 }]) {
      expect(outcomeOf(await shop.pay(order, { reference, ...other }))).toBe('idempotency_conflict');
    }
    expect(await paymentsOf(sale)).toHaveLength(1);
  });

  it.concurrent(
    'is new under the same reference on another order, or one that differs in case or a space',
    async () => {
      const sale = await shop.openSale();
      const [first, second] = await times(2, () => shop.buy(sale));

      for (const reference of ['ref', 'REF', 'ref ']) await bodyOf(shop.pay(first!, { reference }));
      expect((await shop.pay(second!, { reference: 'ref' })).body.status).toBe('applied');

      expect(await paymentsOf(sale)).toHaveLength(4);
      expect(await paymentsOf(sale, '&reference=ref')).toHaveLength(2);
    },
  );

  it.concurrent('refuses a bad body and records nothing', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);
    const bad = {
      provider: [undefined, '', 'x'.repeat(5000)],
      reference: [undefined, '', 42, 'x'.repeat(5000), '\ud83d'],
      amount: [undefined, -1, 999.5, '99900', 1e21, 2 ** 53],
      currency: [undefined, 'yuan'],
      adjustment: [0.5, null, -1e21],
      status: ['applied'],
    };

    for (const [field, values] of Object.entries(bad)) {
      for (const value of values) expect(await invalidFields(shop.pay(order, { [field]: value }))).toEqual([field]);
    }
    expect(await shop.readOrder(order)).toMatchObject({ ...order, payments: [] });
  });

  it.concurrent.each(['resume', 'pause', 'end'] as const)(
    'revives an expired order whose units are free, after a %s',
    async (action) => {
      const { sale, order } = await expiredOrder({ stock: 2, limitPerBuyer: 2 }, 2);
      await shop.control(sale, action);

      expect((await shop.pay(order)).body).toMatchObject({ status: 'applied', order: { status: 'paid', version: 3 } });

      expect(await shop.stock(sale)).toMatchObject({ available: 0, reserved: 0, sold: 2 });
      await shop.expectBalanced(sale);
    },
  );

  it.concurrent('is late when one of the units has been sold again, and stays so when repeated', async () => {
    const { sale, order } = await expiredOrder({ stock: 2, limitPerBuyer: 2 }, 2);
    const rival = await shop.buy(sale, 'bob');
    const late = { status: 'refund_due', reason: 'late', order: { status: 'expired', version: 2 } };

    expect((await shop.pay(order, { reference: 'r' })).body).toMatchObject(late);
    await shop.cancel(rival);
    expect(await shop.pay(order, { reference: 'r' })).toMatchObject({ headers: REPLAYED, body: late });
    await shop.expectBalanced(sale);
  });

  it.concurrent.each([{}, { limitPerBuyer: null, items: [{ sku: SKU, price: 1, stock: 9, limitPerBuyer: 1 }] }])(
    'is late when reviving would pass a limit: %j',
    async (fields) => {
      const { sale, order } = await expiredOrder(fields);
      const second = await shop.buy(sale, 'alice');

      expect((await shop.pay(order)).body).toMatchObject({ status: 'refund_due', reason: 'late' });
      await shop.cancel(second);
      expect((await shop.pay(order)).body).toMatchObject({ status: 'applied' });
      expect((await shop.tryBuy(sale, 'alice')).body).toMatchObject({ code: 'limit_reached', orderIds: [order.id] });
    },
  );

  it.concurrent('shares the last unit with nobody when it races new buyers', async () => {
    const { sale, order } = await expiredOrder({ stock: 1 });

    const [payment, purchases] = await Promise.all([
      shop.pay(order),
      times(5, () => shop.tryBuy(sale, undefined, { on: shop.instance(1) })),
    ]);

    expect(tally(purchases)).toEqual(payment.body.status === 'applied' ? { sold_out: 5 } : { 201: 1, sold_out: 4 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('is applied and counted once when it races the deadline', async () => {
    const sale = await shop.openSale({ stock: 20, paymentWindowSeconds: 1 });

    await times(20, async (n) => {
      const order = await shop.buy(sale);
      await untilTime(order.expiresAt, (n - 10) * 15);
      expect((await shop.pay(order, { on: shop.instance(n) })).body).toMatchObject({
        status: 'applied',
        order: { status: 'paid' },
      });
      await untilTime(order.expiresAt, 1000);
    });

    expect(await shop.stock(sale)).toMatchObject({ total: 20, available: 0, reserved: 0, sold: 20 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('either pays the order or is a refund due when it races a cancel', async () => {
    const sale = await shop.openSale();

    await times(10, async () => {
      const order = await shop.buy(sale);
      const [payment, cancel] = await Promise.all([shop.pay(order), shop.cancel(order, { on: shop.instance(1) })]);
      expect([
        ['applied', 'invalid_state'],
        ['refund_due', 200],
      ]).toContainEqual([payment.body.status, outcomeOf(cancel)]);
    });

    await shop.expectBalanced(sale);
  });

  it.concurrent('is listed newest first, by status, reference and time', async () => {
    const sale = await shop.openSale();
    const order = await shop.buy(sale);
    const payments: Resource[] = [];
    for (let n = 0; n < 3; n++) {
      payments.unshift(await bodyOf(shop.pay(order, { reference: unique('ref') })));
      await untilTime(payments[0]!.createdAt, 2);
    }
    const [newest, middle, oldest] = payments as [Resource, Resource, Resource];
    const listed = async (query: string) => idsOf(await paymentsOf(sale, query));

    expect(await listed('&limit=2')).toEqual(idsOf(payments));
    expect(await listed('&status=refund_due')).toEqual([newest.id, middle.id]);
    expect(await listed(`&reference=${oldest.reference}`)).toEqual([oldest.id]);
    expect(await listed(`&from=${middle.createdAt}&to=${newest.createdAt}`)).toEqual([middle.id]);
  });

  it.concurrent('is refunded without restock by default, which takes the units off the total', async () => {
    const { sale, payment } = await paidOrder();

    const reply = await shop.admin.post(`/v1/admin/payments/${payment.id}/refund`);

    expect(reply).toMatchObject({
      status: 200,
      body: { id: payment.id, status: 'refunded', refundedAt: A_TIME, order: { status: 'refunded', version: 3 } },
    });
    expect(await paymentsOf(sale)).toMatchObject([{ status: 'refunded', refundedAt: reply.body.refundedAt }]);
    expect((await shop.refund(payment, { restock: false })).body).toEqual(reply.body);
    expect(await shop.stock(sale)).toMatchObject({ sku: SKU, total: 8, available: 8, reserved: 0, sold: 0 });
    expect((await shop.readSale(sale)).items).toMatchObject([{ stock: 8 }]);
    await shop.expectBalanced(sale);
  });

  it.concurrent.each([true, false])(
    'puts refunded units on sale again once, with restock %s in the first call',
    async (restock) => {
      const { sale, payment } = await paidOrder({ stock: 2 });

      const first = await bodyOf(shop.refund(payment, { restock }));
      const repeats = await times(6, (n) => bodyOf(shop.refund(payment, { restock: n < 4, on: shop.instance(n) })));

      expect(repeats.map(({ refundedAt }) => refundedAt)).toEqual(Array(6).fill(first.refundedAt));
      expect(await shop.stock(sale)).toMatchObject({ total: 2, available: 2, sold: 0 });
      await untilTime(inSeconds(0.25));
      expect(outcomeOf(await shop.tryBuy(sale, 'alice', { quantity: 2 }))).toBe(201);
      await shop.expectBalanced(sale);
    },
  );

  it.concurrent('changes neither order nor stock when a refund due is refunded', async () => {
    const { sale, order } = await paidOrder();
    const duplicate = await bodyOf(shop.pay(order));

    for (const restock of [false, true]) {
      expect((await shop.refund(duplicate, { restock })).body).toMatchObject({
        status: 'refunded',
        reason: 'duplicate',
        order: { status: 'paid', version: 2 },
      });
    }

    expect(await invalidFields(shop.refund(duplicate, { restock: 'yes' }))).toEqual(['restock']);
    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 8, sold: 2 });
    await shop.expectBalanced(sale);
  });
});
