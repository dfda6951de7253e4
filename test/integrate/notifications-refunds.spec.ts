import { saleEvents } from '../support/events.js';
import { bodyOf, outcomeOf, type Resource, times, useShop } from '../support/index.js';
import {
  alipay,
  deliverTo,
  type Message,
  notify,
  PROVIDER_SETTINGS,
  stripe,
  type Trade,
  tradeFor,
  TWO_PEMS,
  wechat,
} from './providers.js';

const shop = useShop({ env: { ...PROVIDER_SETTINGS, WECHAT_PUBLIC_KEY: TWO_PEMS, ALIPAY_PUBLIC_KEY: TWO_PEMS } });

const deliver = (...messages: Message[]) => deliverTo(shop, messages);
const paymentsWith = ({ reference }: Trade) => shop.admin.list(`/v1/admin/payments?reference=${reference}`);
const paymentOf = async (trade: Trade): Promise<Resource> => (await paymentsWith(trade))[0];
const eventsAfterPaid = async (sale: Resource) => (await saleEvents(shop, sale)).slice(2);

const AN_HOUR_AGO = Math.floor(Date.now() / 1000) - 3600;
const refunded = (trade: Trade, total: number, second: number) =>
  stripe.refunded(trade, total, { created: AN_HOUR_AGO + second });
const failed = (trade: Trade, amount: number, second: number, id = 're_1', type?: string) =>
  stripe.refundFailed(trade, amount, { created: AN_HOUR_AGO + second, fields: { id } }, type);
const DUE = { status: 'refund_due', reason: 'refund_failed', refundedAt: null };

async function paidThroughStripe(fields: Record<string, unknown> = {}, amount = 1000) {
  const sale = await shop.openSale({ price: 1000, ...fields });
  const order = await shop.buy(sale);
  const trade = tradeFor(order, { amount });
  await deliver(stripe.paid(trade));
  return { sale, order, trade };
}

function permutations<T>(items: T[]): T[][] {
  if (items.length < 2) return [items];
  return items.flatMap((item, at) => permutations(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
}

describe('a refund that fails at Stripe', () => {
  it.concurrent('is due again, and stays so until a new refund', async () => {
    const { sale, order, trade } = await paidThroughStripe();

    await deliver(refunded(trade, 1000, 1), failed(trade, 1000, 2), refunded(trade, 1000, 1), stripe.paid(trade));
    expect(await shop.readOrder(order)).toMatchObject({
      status: 'refunded',
      payments: [{ ...DUE, refundedAmount: 0 }],
    });
    expect(await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}&status=refund_due`)).toHaveLength(1);
    await shop.expectBalanced(sale);

    await deliver(refunded(trade, 1000, 3), failed(trade, 1000, 4, 're_1', 'charge.refund.updated'));
    expect(await paymentOf(trade)).toMatchObject({ status: 'refunded', reason: null, refundedAmount: 1000 });
    const events = await eventsAfterPaid(sale);
    expect(events.map(({ type }) => type)).toEqual([
      'order.refunded',
      'payment.refunded',
      'payment.refund_failed',
      'payment.refund_due',
      'payment.refunded',
    ]);
    const timesMs = events.map(({ createdAt }) => Date.parse(createdAt));
    expect(timesMs).toEqual(timesMs.toSorted((a, b) => a - b));
    await shop.expectBalanced(sale);
  });

  it.concurrent.each(['open', 'closed'])('leaves its order to be restocked once, with the sale %s', async (state) => {
    const { sale, trade } = await paidThroughStripe({ latePaymentSeconds: 0 });
    if (state === 'closed') {
      await bodyOf(shop.control(sale, 'end'));
      await shop.untilSaleIs(sale, 'closed');
    }
    await deliver(refunded(trade, 1000, 1), failed(trade, 1000, 2));
    const payment = await paymentOf(trade);

    expect(await bodyOf(shop.refund(payment, { refundedAmount: 0, restock: true }))).toMatchObject(DUE);
    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 10 });
    await bodyOf(shop.refund(payment, { restock: true }));
    await deliver(failed(trade, 1000, 2));

    expect(await paymentOf(trade)).toMatchObject({ status: 'refunded' });
    expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 10 });
    await shop.expectBalanced(sale);
  });

  it.concurrent('is due again also if it had bought nothing, and then restocks nothing', async () => {
    const { sale, order } = await paidThroughStripe();
    const duplicate = tradeFor(order);

    await deliver(stripe.paid(duplicate), refunded(duplicate, 1000, 1), failed(duplicate, 1000, 2));

    const payment = await paymentOf(duplicate);
    expect(payment).toMatchObject(DUE);
    expect(await bodyOf(shop.refund(payment, { restock: true }))).toMatchObject({
      reason: 'duplicate',
      order: { status: 'paid' },
    });
    await shop.expectBalanced(sale);
  });

  it.concurrent("counts against the shop's record only if it is later", async () => {
    const { trade } = await paidThroughStripe();
    const payment = await paymentOf(trade);
    await bodyOf(shop.refund(payment));

    await deliver(refunded(trade, 400, 1), failed(trade, 400, 2));
    expect(await paymentOf(trade)).toMatchObject({ status: 'refunded' });

    const ahead = failed(trade, 300, 7200, 're_2');
    await deliver(ahead);
    expect(await paymentOf(trade)).toMatchObject({ ...DUE, refundedAmount: 700 });

    await bodyOf(shop.refund(payment));
    await deliver(ahead);
    expect(await paymentOf(trade)).toMatchObject({ status: 'refunded' });
  });

  it.concurrent('is read in the minor unit where Stripe counts otherwise', async () => {
    const { trade } = await paidThroughStripe({ currency: 'ISK' }, 100_000);

    await deliver(refunded(trade, 60_000, 1), failed(trade, 20_000, 2));

    expect(await paymentOf(trade)).toMatchObject({ status: 'applied', refundedAmount: 400 });
  });

  it.concurrent('is not one that is pending or has succeeded', async () => {
    const { trade } = await paidThroughStripe();
    const updates = ['pending', 'succeeded'].map((status) =>
      stripe.refundFailed(trade, 1000, { fields: { status } }, 'charge.refund.updated'),
    );

    await deliver(refunded(trade, 1000, 1), ...updates);

    expect(await paymentOf(trade)).toMatchObject({ status: 'refunded' });
  });
});

describe('a charge of 4000, of which 1000 was captured', () => {
  it.concurrent.each([
    ['2024-06-20', 3000, 0],
    [undefined, 3000, 0],
    ['2025-02-24.acacia', 3400, 400],
    ['2024-06-20', 4000, 1000],
    ['2025-03-31.basil', 400, 400],
    ['2025-03-31.basil', 1000, 1000],
  ])('under API version %s, with an amount_refunded of %d, has %d refunded', async (api_version, reported, total) => {
    const { order, trade } = await paidThroughStripe();
    const twist = { event: { api_version }, fields: { amount_captured: 1000 } };

    await deliver(stripe.refunded({ ...trade, amount: 4000 }, reported, twist));

    expect(await shop.readOrder(order)).toMatchObject({
      status: total === 1000 ? 'refunded' : 'paid',
      payments: [{ refundedAmount: total }],
    });
  });
});

describe('a refund that fails at WeChat Pay', () => {
  const ending = (trade: Trade, amount: number, refund_status: string, refund_id = '501') =>
    wechat.refunded(trade, amount, { fields: { refund_status, refund_id } });

  async function paidThroughWechat() {
    const sale = await shop.openSale({ price: 1000 });
    const trade = tradeFor(await shop.buy(sale));
    await deliver(wechat.paid(trade));
    return { sale, trade, payment: await paymentOf(trade) };
  }

  it.concurrent.each(['ABNORMAL', 'CLOSED'])('is due again after %s, until the shop refunds anew', async (status) => {
    const { sale, trade, payment } = await paidThroughWechat();
    await bodyOf(shop.refund(payment));

    await deliver(ending(trade, 1000, status));
    expect(await paymentOf(trade)).toMatchObject({ ...DUE, refundedAmount: 0 });
    expect((await eventsAfterPaid(sale)).slice(2)).toMatchObject([
      { type: 'payment.refund_failed' },
      { type: 'payment.refund_due' },
    ]);

    await bodyOf(shop.refund(payment));
    await deliver(ending(trade, 1000, status));
    expect(await paymentOf(trade)).toMatchObject({ status: 'refunded' });

    await deliver(ending(trade, 1000, status, '502'));
    expect(await paymentOf(trade)).toMatchObject(DUE);
    await shop.expectBalanced(sale);
  });

  it.concurrent('takes off only its own part, and counts again once it is put right', async () => {
    const { trade, payment } = await paidThroughWechat();
    await deliver(ending(trade, 300, 'SUCCESS', '500'));
    await bodyOf(shop.refund(payment, { refundedAmount: 700 }));

    await deliver(ending(trade, 400, 'ABNORMAL'), ending(trade, 200, 'CLOSED', '502'));
    expect(await paymentOf(trade)).toMatchObject({ status: 'applied', refundedAmount: 300 });

    await deliver(ending(trade, 400, 'SUCCESS'), ending(trade, 400, 'ABNORMAL'));
    expect(await paymentOf(trade)).toMatchObject({ refundedAmount: 700 });
  });
});

it.each(['open', 'closed'])('takes many refunds at once, each twice, while the sale is %s', async (state) => {
  const sale = await shop.openSale({ stock: 20, price: 1000, latePaymentSeconds: 0 });
  const trades = await times(20, async () => tradeFor(await shop.buy(sale)));
  await Promise.all(trades.map((trade) => deliver(stripe.paid(trade))));
  if (state === 'closed') {
    await bodyOf(shop.control(sale, 'end'));
    await shop.untilSaleIs(sale, 'closed');
  }

  await times(40, (n) => deliver(stripe.refunded(trades[n >> 1]!, n < 20 ? 1000 : 400)));

  expect(await shop.admin.list(`/v1/admin/events?saleId=${sale.id}&type=payment.refunded`)).toHaveLength(10);
  expect(await shop.admin.list(`/v1/admin/events?saleId=${sale.id}&type=payment.partially_refunded`)).toHaveLength(10);
  expect(await shop.stock(sale)).toMatchObject({ total: 10, sold: 10 });
  await shop.expectBalanced(sale);
});

describe("Stripe's events", () => {
  it.each<[string, (trade: Trade) => Message[], object]>([
    [
      'a full refund that fails',
      (trade) => [stripe.paid(trade), refunded(trade, 1000, 1), failed(trade, 1000, 2)],
      { status: 'refunded', payments: [{ ...DUE, refundedAmount: 0 }] },
    ],
    [
      'a failed refund and a smaller one after it',
      (trade) => [refunded(trade, 600, 1), failed(trade, 600, 2), refunded(trade, 200, 3)],
      { status: 'paid', payments: [{ status: 'applied', refundedAmount: 200 }] },
    ],
    [
      'two refunds in one second, of which one fails',
      (trade) => [refunded(trade, 300, 1), refunded(trade, 700, 1), failed(trade, 400, 2)],
      { status: 'paid', payments: [{ status: 'applied', refundedAmount: 300 }] },
    ],
    [
      'one failure that is reported twice',
      (trade) => [refunded(trade, 700, 1), failed(trade, 300, 2), failed(trade, 300, 3, 're_1', 'refund.updated')],
      { status: 'paid', payments: [{ status: 'applied', refundedAmount: 400 }] },
    ],
  ])('end alike in every order, and all at once: %s', async (_, messagesOf, outcome) => {
    const sale = await shop.openSale({ price: 1000 });
    const turns = permutations([0, 1, 2]);

    await times(turns.length + 1, async (n) => {
      const order = await shop.buy(sale);
      const trade = tradeFor(order);
      const messages = messagesOf(trade);
      if (!messages[0]!.body.includes('checkout.session')) await deliver(stripe.paid(trade));
      const turn = turns[n];
      await (turn ? deliver(...turn.map((at) => messages[at]!)) : Promise.all(messages.map((one) => deliver(one))));
      expect({ turn, ...(await shop.readOrder(order)) }).toMatchObject({ turn, ...outcome });
    });

    await shop.expectBalanced(sale);
  });

  it('refund the payments that share a charge only when all of it has gone back', async () => {
    const sale = await shop.openSale({ price: 1000 });
    const orders = await times(2, () => shop.buy(sale));
    const trade = tradeFor(orders[0]!, { amount: 2000 });
    for (const order of orders) await bodyOf(shop.pay(order, { provider: 'stripe', reference: trade.reference }));

    await deliver(refunded(trade, 1000, 1));
    expect(await paymentsWith(trade)).toMatchObject([{ refundedAmount: 0 }, { refundedAmount: 0 }]);

    await deliver(refunded(trade, 2000, 2));
    expect(await paymentsWith(trade)).toMatchObject([{ status: 'refunded' }, { status: 'refunded' }]);
  });
});

describe('with two public keys', () => {
  it.concurrent.each([
    ['WeChat Pay', wechat, {}],
    ['Alipay', alipay, {}],
    ['Alipay in GBK', alipay, { charset: 'GBK' }],
  ])('%s pays under either, and under no other', async (_, provider, fields) => {
    const sale = await shop.openSale();

    for (const nextKey of [false, true]) {
      const trade = tradeFor(await shop.buy(sale));
      expect(outcomeOf(await notify(shop, provider.paid(trade, { fields, wrongKey: true })))).toBe('unauthorized');
      await deliver(provider.paid(trade, { fields, nextKey }));
    }

    expect(await shop.stock(sale)).toMatchObject({ sold: 2 });
  });
});
