import { saleEvents } from '../support/events.js';
import { bodyOf, invalidFields, outcomeOf, type Resource, times, untilTime, useSharedShop } from '../support/index.js';
import { alipay, deliverTo, type Message, notify, PROVIDERS, stripe, tradeFor, wechat } from './providers.js';

const shop = useSharedShop();

async function placeOrder(fields?: Record<string, unknown>) {
  const sale = await shop.openSale(fields);
  const order = await shop.buy(sale);
  return { sale, order, trade: tradeFor(order) };
}

const deliver = (...messages: Message[]) => deliverTo(shop, messages);
const paymentsWith = ({ reference }: { reference: string }) =>
  shop.admin.list(`/v1/admin/payments?reference=${reference}`);
const eventsOf = async (sale: Resource) => (await saleEvents(shop, sale)).map(({ type }) => type);
const UNPAID = { status: 'pending_payment', payments: [] };

describe.each(PROVIDERS)('$name', (provider) => {
  it.concurrent('pays an order just placed, on odd bytes, and acknowledges once MySQL has it', async () => {
    const { order, trade } = await placeOrder({ price: 1990 });

    await deliver(provider.paid(trade));

    const stored =
      'SELECT o.status, provider, reference, amount FROM payments p JOIN orders o ON o.id = ? WHERE order_id = ?';
    expect(await shop.sql(stored, [BigInt(order.id), order.id])).toEqual([
      { status: 'paid', provider: provider.name, reference: trade.reference, amount: 1990 },
    ]);
  });

  it.concurrent('revives an expired order whose unit is free, and owes a refund if it was sold', async () => {
    const sale = await shop.openSale({ stock: 2 });
    const [revived, late] = await times(2, () => shop.buy(sale));
    await Promise.all([shop.outlast(revived!), shop.outlast(late!)]);
    await shop.buy(sale);

    await deliver(provider.paid(tradeFor(revived!)), provider.paid(tradeFor(late!)));

    expect(await shop.readOrder(revived!)).toMatchObject({ status: 'paid' });
    expect(await shop.readOrder(late!)).toMatchObject({
      status: 'expired',
      payments: [{ status: 'refund_due', reason: 'late' }],
    });
    expect(await shop.stock(sale)).toMatchObject({ available: 0, reserved: 1, sold: 1 });
  });

  it.concurrent('counts a unit once when its payment races the deadline', async () => {
    const sale = await shop.openSale({ stock: 8, paymentWindowSeconds: 1 });

    await times(8, async (n) => {
      const order = await shop.buy(sale);
      await untilTime(order.expiresAt, (n - 3) * 25);
      await deliver(provider.paid(tradeFor(order)));
    });

    expect(await shop.stock(sale)).toMatchObject({ available: 0, reserved: 0, sold: 8 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('makes one payment of twenty copies at once', async () => {
    const { sale, trade } = await placeOrder();
    const message = provider.paid(trade);

    await times(20, () => deliver(message));

    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied' }]);
    expect(await eventsOf(sale)).toEqual(['order.created', 'order.paid']);
  });

  it.concurrent('owes a refund when the buyer has paid through another provider', async () => {
    const { order, trade } = await placeOrder();
    const other = PROVIDERS[(PROVIDERS.indexOf(provider) + 1) % PROVIDERS.length]!;

    await deliver(other.paid(trade), provider.paid(trade));

    expect((await shop.readOrder(order)).payments).toMatchObject([
      { provider: other.name, status: 'applied' },
      { provider: provider.name, status: 'refund_due', reason: 'duplicate' },
    ]);
  });

  it.concurrent('changes nothing on a notice of no payment, before the success or after it', async () => {
    const { order, trade } = await placeOrder();

    await deliver(...provider.unpaid(trade));
    expect(await shop.readOrder(order)).toMatchObject(UNPAID);

    await deliver(provider.paid(trade), ...provider.unpaid(trade));
    expect(await shop.readOrder(order)).toMatchObject({
      status: 'paid',
      version: 2,
      payments: [{ status: 'applied' }],
    });
  });

  it.concurrent.each(['shop', 'provider'])('makes one refund of two reports, the %s first', async (first) => {
    const { sale, trade } = await placeOrder({ stock: 5 });
    await deliver(provider.paid(trade));
    const [payment] = await paymentsWith(trade);

    if (first === 'provider') {
      await deliver(provider.refunded(trade));
      expect(await shop.stock(sale)).toMatchObject({ total: 4, available: 4, sold: 0 });
    }
    await bodyOf(shop.refund(payment, { restock: true }));
    await deliver(provider.refunded(trade), provider.paid(trade));

    expect(await shop.stock(sale)).toMatchObject({ total: 5, available: 5, sold: 0 });
    expect(await eventsOf(sale)).toEqual(['order.created', 'order.paid', 'order.refunded', 'payment.refunded']);
  });

  it.concurrent('keeps a refund that overtakes its payment, or races it', async () => {
    const sale = await shop.openSale();
    const [overtaken, ...racing] = (await times(6, () => shop.buy(sale))).map((order) => tradeFor(order));

    await deliver(provider.refunded(overtaken!), provider.paid(overtaken!));
    await Promise.all(racing.flatMap((trade) => [deliver(provider.paid(trade)), deliver(provider.refunded(trade))]));

    const orders = await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
    expect(orders.map(({ status }) => status)).toEqual(Array(6).fill('refunded'));
    await shop.expectBalanced(sale);
  });

  it.concurrent(
    "counts a partial refund once and leaves the order alone, and counts no other merchant's or forged one",
    async () => {
      const { order, trade } = await placeOrder({ price: 1000 });
      const part = provider.refunded(trade, 600);

      await deliver(provider.paid(trade), part, part, provider.refunded(trade, 1000, { otherMerchant: true }));
      expect(outcomeOf(await notify(shop, provider.refunded(trade, 1000, { wrongKey: true })))).toBe('unauthorized');

      const payments = [{ status: 'applied', refundedAmount: 600, refundedAt: null }];
      expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', payments });
    },
  );

  it.concurrent('counts a partial refund once that the shop records too, or that overtakes its payment', async () => {
    const { sale, trade } = await placeOrder({ price: 1000 });
    const part = provider.refunded(trade, 600);
    await deliver(part, provider.paid(trade));
    const [payment] = await paymentsWith(trade);

    expect((await shop.refund(payment, { refundedAmount: 600 })).headers['idempotent-replayed']).toBe('true');
    await bodyOf(shop.refund(payment, { refundedAmount: 700 }));
    await deliver(part);

    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied', refundedAmount: 700 }]);
    expect((await eventsOf(sale)).slice(2)).toEqual(['payment.partially_refunded', 'payment.partially_refunded']);
  });

  it.concurrent("ignores the merchant's other business, and another merchant's", async () => {
    const { trade } = await placeOrder();

    await deliver(provider.paid({ ...trade, orderId: undefined }), provider.paid(trade, { otherMerchant: true }));

    expect(await paymentsWith(trade)).toEqual([]);
  });

  it.concurrent.each([{ amount: 99_899 }, { currency: 'USD' }])(
    'owes a refund if the money differs: %j',
    async (change) => {
      const { order, trade } = await placeOrder();

      await deliver(provider.paid({ ...trade, ...change }));

      expect(await shop.readOrder(order)).toMatchObject({
        status: 'pending_payment',
        payments: [{ status: 'refund_due', reason: 'amount_mismatch', ...change }],
      });
    },
  );

  // Not concurrent: the search for an unknown order waits for every sale that another test is loading.
  it('lists money for an unknown order, until the provider reports its refund', async () => {
    const trade = tradeFor({ id: '12345', amount: 500, currency: 'CNY' });

    await deliver(provider.paid(trade), provider.paid(trade));
    expect(await paymentsWith(trade)).toMatchObject([{ reason: 'unknown_order', orderId: '12345', saleId: null }]);

    await deliver(provider.refunded(trade));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'refunded' }]);
  });

  it.concurrent('pays nothing on a forged, altered or unsigned notification', async () => {
    const { order, trade } = await placeOrder();
    const good = provider.paid(trade);
    const bad = [
      provider.paid(trade, { wrongKey: true }),
      { ...good, body: good.body.replace('11', '12') },
      { ...good, body: good.body.replace(/&sign=[^&]+/, ''), headers: {} },
      { ...good, body: '' },
      { ...good, body: '%&=&__proto__=1&sign=%ff' },
    ];

    for (const message of bad) expect(outcomeOf(await notify(shop, message))).toBe('unauthorized');

    expect(await shop.readOrder(order)).toMatchObject(UNPAID);
  });

  it.concurrent('refuses a genuine notification whose amount it cannot read', async () => {
    const { order, trade } = await placeOrder();

    expect(await invalidFields(notify(shop, provider.paid({ ...trade, amount: -1.5 })))).toEqual([
      expect.stringMatching(/amount/),
    ]);

    expect(await shop.readOrder(order)).toMatchObject(UNPAID);
  });
});

describe('timestamps', () => {
  it.concurrent.each([stripe, wechat])('$name takes only those within five minutes', async (provider) => {
    const { order, trade } = await placeOrder();

    for (const ageSeconds of [302, -400]) {
      expect(outcomeOf(await notify(shop, provider.paid(trade, { ageSeconds })))).toBe('unauthorized');
    }
    expect(await shop.readOrder(order)).toMatchObject(UNPAID);

    await deliver(provider.paid(trade, { ageSeconds: 200 }));
    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid' });
  });
});

describe('Stripe alone', () => {
  it.concurrent.each([
    ['JPY', 500, 500],
    ['KWD', 5120, 5120],
    ['HUF', 1045, 1045],
    ['ISK', 500, 50_000],
    ['UGX', 500, 50_000],
    ['MGA', 50_000, 500],
  ])('reads %s %d from %d', async (currency, price, amount) => {
    const { trade } = await placeOrder({ currency, price });
    await deliver(stripe.paid({ ...trade, amount }));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied', amount: price, currency }]);
  });

  it.concurrent.each([800, -500])('applies a checkout that changed the amount by %d', async (adjustment) => {
    const { trade } = await placeOrder();
    const amount = trade.amount + adjustment;
    await deliver(stripe.paid(trade, { fields: { amount_total: amount } }));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied', amount, adjustment }]);
  });

  it.concurrent('applies a coupon for the whole price', async () => {
    const { order, trade } = await placeOrder();
    const fields = { amount_total: 0, payment_status: 'no_payment_required', payment_intent: null };
    await deliver(stripe.paid(trade, { fields }));
    expect((await shop.readOrder(order)).payments).toMatchObject([
      { status: 'applied', amount: 0, adjustment: -order.amount },
    ]);
  });

  it.concurrent("applies a session shown in the buyer's own currency", async () => {
    const { trade } = await placeOrder({ currency: 'USD', price: 1000 });
    const currency_conversion = { source_currency: 'usd', amount_subtotal: 1000, amount_total: 1000 };
    await deliver(stripe.paid({ ...trade, currency: 'CAD', amount: 1370 }, { fields: { currency_conversion } }));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied', amount: 1000, currency: 'USD' }]);
  });

  it.concurrent('waits for a delayed method', async () => {
    const { trade } = await placeOrder();
    await deliver(...stripe.unpaid(trade), stripe.paid(trade, {}, 'checkout.session.async_payment_succeeded'));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied' }]);
  });

  it.concurrent('makes one payment of a Session and its PaymentIntent', async () => {
    const { trade } = await placeOrder();
    await Promise.all([deliver(stripe.intent(trade)), deliver(stripe.paid(trade))]);
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied' }]);
  });

  it.concurrent('lets known money pay for no second order', async () => {
    const { sale, trade } = await placeOrder();
    const second = await shop.buy(sale);
    await deliver(stripe.intent(trade), stripe.paid({ ...trade, orderId: second.id }));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied', orderId: trade.orderId }]);
  });

  it('makes one payment of simultaneous notices that name different orders, known or not', async () => {
    const placed = await times(4, (n) => placeOrder({ price: 1000 + n }));
    const { reference } = placed[0]!.trade;
    const trades = [...placed.map(({ trade }) => trade), tradeFor({ id: '12345', amount: 500, currency: 'CNY' })];

    await Promise.all(trades.map((trade) => deliver(stripe.paid({ ...trade, reference }))));

    const payments = await paymentsWith({ reference });
    expect(payments).toHaveLength(1);
    expect(trades).toContainEqual(
      expect.objectContaining({ orderId: payments[0].orderId, amount: payments[0].amount }),
    );
  });

  it.concurrent('records the first notice, if it was cut short, when another names a second order', async () => {
    const { sale, order, trade } = await placeOrder();
    const second = await shop.buy(sale);
    await shop.sql(
      'INSERT INTO provider_payments (provider, reference, order_id, amount, adjustment, currency) VALUES (?)',
      [['stripe', trade.reference, order.id, trade.amount + 800, 800, trade.currency]],
    );

    await deliver(stripe.intent({ ...trade, orderId: second.id }));

    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied', orderId: order.id, adjustment: 800 }]);
    expect(await shop.readOrder(second)).toMatchObject(UNPAID);
  });

  it.concurrent('knows money that was recorded without a notice', async () => {
    const { sale, order, trade } = await placeOrder();
    const second = await shop.buy(sale);
    await bodyOf(shop.pay(order, { provider: 'stripe', reference: trade.reference }));

    await deliver(stripe.paid({ ...trade, orderId: second.id }));

    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied', orderId: order.id }]);
  });

  it.concurrent('takes no mark from the fields that a buyer can set', async () => {
    const { order, trade } = await placeOrder();
    const fields = {
      client_reference_id: order.id,
      custom_fields: [{ key: 'flashsale_order_id', text: { value: order.id } }],
    };
    await deliver(stripe.paid({ ...trade, orderId: undefined }, { fields }), stripe.event('customer.created', {}));
    expect(await paymentsWith(trade)).toEqual([]);
  });

  it.each([
    ['a\tb\n\ud83d', 'a\uFFFDb\uFFFD\uFFFD'],
    ['😀'.repeat(600), '😀'.repeat(500)],
    ['9'.repeat(19), '9'.repeat(19)],
  ])('lists money whose mark is no order id (%#)', async (id, orderId) => {
    const trade = tradeFor({ id, amount: 500, currency: 'EUR' });
    await deliver(stripe.paid(trade));
    expect(await paymentsWith(trade)).toMatchObject([{ reason: 'unknown_order', orderId }]);
  });
});

describe('WeChat Pay alone', () => {
  it.concurrent('refuses its signature probe, and a resource under another key', async () => {
    const { order, trade } = await placeOrder();
    const probe = wechat.paid(trade);
    probe.headers['wechatpay-signature'] = `WECHATPAY/SIGNTEST/${probe.headers['wechatpay-signature']}`;

    expect(outcomeOf(await notify(shop, probe))).toBe('unauthorized');
    expect((await notify(shop, wechat.paid(trade, {}, 'k'.repeat(32)))).body.detail).toContain('WECHAT_API_V3_KEY');

    expect(await shop.readOrder(order)).toMatchObject(UNPAID);
  });

  it.concurrent('adds up the partial refunds that succeeded', async () => {
    const { order, trade } = await placeOrder({ price: 1000 });
    const failed = wechat.refunded(trade, 400, { fields: { refund_status: 'ABNORMAL' } });
    await deliver(
      wechat.paid(trade, { fields: { out_trade_no: `fs_${order.id}_2` } }),
      wechat.refunded(trade, 600),
      failed,
    );
    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid' });

    await deliver(wechat.refunded(trade, 400));
    expect(await shop.readOrder(order)).toMatchObject({ status: 'refunded' });
  });
});

describe('Alipay alone', () => {
  it.concurrent.each([
    ['19.90', 1990],
    ['19.9', 1990],
    ['20', 2000],
    ['0.29', 29],
    ['99999999.99', 9_999_999_999],
  ])('reads %s yuan as %d fen', async (total_amount, price) => {
    const { trade } = await placeOrder({ price });
    await deliver(alipay.paid(trade, { fields: { total_amount } }));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied', amount: price }]);
  });

  it.concurrent('makes one payment of TRADE_FINISHED and TRADE_SUCCESS', async () => {
    const { trade } = await placeOrder();
    await deliver(alipay.paid(trade, { fields: { trade_status: 'TRADE_FINISHED' } }));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied' }]);
    await deliver(alipay.paid(trade));
    expect(await paymentsWith(trade)).toHaveLength(1);
  });

  it.concurrent('verifies a form in GBK', async () => {
    const { trade } = await placeOrder();
    const fields = { charset: 'GBK' };
    expect(outcomeOf(await notify(shop, alipay.paid(trade, { fields, wrongKey: true })))).toBe('unauthorized');
    await deliver(alipay.paid(trade, { fields }));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'applied' }]);
  });

  it.concurrent('refuses SHA-1, and a form cut into other fields than were signed', async () => {
    const { order, trade } = await placeOrder();
    const subject = `gift&total_amount=999.00&trade_no=1&trade_status=TRADE_SUCCESS&z=`;
    const form = new URLSearchParams(alipay.paid({ ...trade, amount: 1 }, { fields: { subject } }).body);
    form.set('z', `&total_amount=0.01&trade_no=${trade.reference}&trade_status=TRADE_SUCCESS`);
    for (const [name, value] of Object.entries({ subject: 'gift', total_amount: '999.00', trade_no: '1' }))
      form.set(name, value);
    const recut = { ...alipay.paid(trade), body: form.toString() };

    for (const message of [recut, alipay.paid(trade, { fields: { sign_type: 'RSA' } })]) {
      expect(outcomeOf(await notify(shop, message))).toBe('unauthorized');
    }
    expect(await shop.readOrder(order)).toMatchObject(UNPAID);
  });
});

describe('settings', () => {
  it.concurrent.each([
    ['WECHAT_API_V3_KEY', undefined],
    ['ALIPAY_PUBLIC_KEY', 'not-a-key'],
  ])('stop the boot if %s is %s', async (variable, value) => {
    const { code, stderr } = await shop.cli(['serve'], { [variable]: value });
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining(`${variable} must be`)]);
  });
});
