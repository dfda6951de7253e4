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
const eventsAfterPaid = async (sale: Resource) =>
  (await shop.admin.list(`/v1/admin/events?saleId=${sale.id}`)).slice(2);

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
