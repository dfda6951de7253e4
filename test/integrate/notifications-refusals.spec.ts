import mysql from 'mysql2/promise';
import { bodyOf, eventually, outcomeOf, type Reply, type Resource, useShop } from '../support/index.js';
import {
  alipay,
  deliverTo,
  type Message,
  notify,
  PROVIDER_SETTINGS,
  PROVIDERS,
  stripe,
  type Trade,
  tradeFor,
  wechat,
} from './providers.js';

const shop = useShop({ env: PROVIDER_SETTINGS });

const IN_TEST_MODE = { testMode: true };
const UNPAID = { status: 'pending_payment', payments: [] };

const deliver = (...messages: Message[]) => deliverTo(shop, messages);
const paymentsWith = ({ reference }: Trade) => shop.admin.list(`/v1/admin/payments?reference=${reference}`);

async function placeOrder(fields?: Record<string, unknown>) {
  const sale = await shop.openSale({ latePaymentSeconds: 0, ...fields });
  const order = await shop.buy(sale);
  return { sale, order, trade: tradeFor(order) };
}

async function close(sale: Resource, order: Resource) {
  await bodyOf(shop.cancel(order));
  await bodyOf(shop.control(sale, 'end'));
  await shop.untilSaleIs(sale, 'closed');
}

const expectWarning = ({ headers }: Reply, text: string) =>
  eventually(async () => {
    const lines = shop.instance(0).logs.filter(({ requestId }) => requestId === headers['x-request-id']);
    expect(JSON.stringify(lines.filter(({ level }) => level === 'warn'))).toContain(text);
  });

describe('test money', () => {
  it('pays for no real order, is acknowledged with a warning and counted, and leaves room for real money', async () => {
    const { order, trade } = await placeOrder();
    const counted = async () =>
      Number(/provider="stripe",result="test_money"[^}]*} (\d+)/.exec(await bodyOf(shop.admin.get('/metrics')))![1]);
    const before = await counted();

    const reply = await notify(shop, stripe.paid(trade, IN_TEST_MODE));

    expect(reply.status).toBe(200);
    expect(await shop.readOrder(order)).toMatchObject(UNPAID);
    await expectWarning(reply, 'ACCEPT_TEST_PAYMENTS');
    expect(await counted()).toBe(before + 1);
    await deliver(stripe.paid(trade));
    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid' });
  });

  it('is no refund due, for a closed sale or an unknown order', async () => {
    const { sale, order, trade } = await placeOrder();
    await close(sale, order);

    for (const orderId of [order.id, '12345', 'W-1042'])
      await deliver(stripe.paid({ ...trade, orderId }, IN_TEST_MODE));

    expect(await paymentsWith(trade)).toEqual([]);
  });

  it('holds no real order while its answer is slow', async () => {
    const { sale, order, trade } = await placeOrder();
    await shop.untilPersisted(sale);

    const locker = await mysql.createConnection(shop.env.DATABASE_URL!);
    await locker.query('LOCK TABLES orders WRITE');
    const reply = await notify(shop, stripe.paid(trade, IN_TEST_MODE)).finally(() => locker.end());

    expect(reply.status).toBe(200);
    expect(await shop.sql('SELECT 1 FROM payment_holds WHERE order_id = ?', [BigInt(order.id)])).toEqual([]);
  });

  it('refunds no real payment, before it or after it, and fails no real refund', async () => {
    const { order, trade } = await placeOrder({ price: 1000 });
    const later = { ...IN_TEST_MODE, created: Math.floor(Date.now() / 1000) + 60 };
    const refund = stripe.refunded(trade, 1000, IN_TEST_MODE);

    await deliver(
      refund,
      stripe.paid(trade),
      refund,
      stripe.refunded(trade, 400),
      stripe.refundFailed(trade, 400, later),
    );

    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', payments: [{ refundedAmount: 400 }] });
  });

  it('pays for an order of a test sale, and refunds it', async () => {
    const { order, trade } = await placeOrder({ test: true });

    await deliver(stripe.paid(trade, IN_TEST_MODE), stripe.refunded(trade, trade.amount, IN_TEST_MODE));

    expect(await shop.readOrder(order)).toMatchObject({ status: 'refunded', payments: [{ test: true }] });
  });

  it.each([{ env: { ACCEPT_TEST_PAYMENTS: 'true' } }, { args: ['--demo'] }])(
    'counts as real with %j',
    async (options) => {
      const [{ order, trade }, on] = await Promise.all([placeOrder(), shop.addInstance({ role: 'api', ...options })]);

      await deliverTo(shop, [stripe.paid(trade, IN_TEST_MODE), stripe.refunded(trade, 1, IN_TEST_MODE)], { on });

      expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', payments: [{ refundedAmount: 1 }] });
      await on.stop();
    },
  );
});

describe.each(PROVIDERS)('live money from $name for a test sale', (provider) => {
  it.concurrent.each(['open', 'closed'])('is a refund due while it is %s, and outlasts the sale', async (state) => {
    const { sale, order, trade } = await placeOrder({ test: true });
    if (state === 'closed') await close(sale, order);
    const due = { status: 'refund_due', reason: 'test_sale', test: false };

    await deliver(provider.paid(trade));

    expect(await shop.readOrder(order)).toMatchObject({ paidAt: null, payments: [due] });
    expect(await shop.admin.list(`/v1/admin/events?saleId=${sale.id}`)).toMatchObject([
      { type: 'payment.refund_due', test: false, data: due },
    ]);
    expect(outcomeOf(await shop.admin.delete(`/v1/admin/sales/${sale.id}`))).toBe('invalid_state');
    await shop.expectBalanced(sale);

    await deliver(provider.refunded(trade));
    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}`));
    await deliver(provider.paid(trade));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'refunded', reason: 'test_sale', saleId: null }]);
  });
});

describe('a genuine notification in a form that is not supported', () => {
  const thin = (type: string) => stripe.event(type, {}, { event: { object: 'v2.core.event', data: undefined } });
  const wechatWith = (trade: Trade, fields: Record<string, unknown>) => wechat.paid(trade, { fields });
  const combined = (trade: Trade, out_trade_no: string) =>
    wechatWith(trade, { mchid: undefined, out_trade_no: undefined, sub_orders: [{ out_trade_no }] });
  const nested = (trade: Trade, field: string, out_trade_no: string) =>
    alipay.paid(trade, { fields: { out_trade_no: undefined, [field]: JSON.stringify([{ out_trade_no }]) } });
  const asPartner = { mchid: undefined, sp_mchid: '1900000009', sub_mchid: PROVIDER_SETTINGS.WECHAT_MCH_ID };

  it.concurrent.each<[string, (trade: Trade) => Message]>([
    ['thin event', () => thin('v1.checkout.session.completed')],
    ['thin event', () => thin('v1.charge.refunded')],
    ['sub_orders', (trade) => combined(trade, `fs_${trade.orderId}`)],
    ['sp_mchid', (trade) => wechatWith(trade, asPartner)],
    ['sp_mchid', (trade) => wechat.refunded({ ...trade, orderId: undefined }, 1, { fields: asPartner })],
    ['trade_state', (trade) => wechatWith(trade, { trade_state: undefined })],
    ['order_details', (trade) => nested(trade, 'order_details', `fs_${trade.orderId}`)],
    ['biz_content', (trade) => nested(trade, 'biz_content', `fs_${trade.orderId}`)],
    ['trade_status', (trade) => alipay.paid(trade, { fields: { trade_status: 'TRADE_PENDING' } })],
  ])('gets 400 and a warning that name the form: %s (%#)', async (form, messageOf) => {
    const { order, trade } = await placeOrder();

    const reply = await notify(shop, messageOf(trade));

    expect([reply.status, reply.body.detail]).toEqual([400, expect.stringContaining(form)]);
    await expectWarning(reply, form);
    expect(await shop.readOrder(order)).toMatchObject(UNPAID);
  });

  it.concurrent('is acknowledged if it cannot be about money of ours', async () => {
    const { trade } = await placeOrder();

    await deliver(
      thin('v2.core.event_destination.ping'),
      combined(trade, 'W1042'),
      nested(trade, 'order_details', 'W1042'),
    );

    expect(await paymentsWith(trade)).toEqual([]);
  });
});
