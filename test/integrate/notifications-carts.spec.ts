import { bodyOf, inSeconds, type Resource, untilTime, useShop } from '../support/index.js';
import { alipay, deliverTo, PROVIDER_SETTINGS, PROVIDERS, stripe, type Trade, tradeFor, wechat } from './providers.js';

const shop = useShop({ instances: [{ args: ['--demo'] }], env: PROVIDER_SETTINGS });

const ITEMS = [
  { sku: 'GIFT', price: 0, stock: 5 },
  { sku: 'PHONE', price: 1000, stock: 5 },
  { sku: 'CASE', price: 100, stock: 1 },
];

async function placeCart() {
  const sale = await shop.openSale({ items: ITEMS, carts: true, limitPerBuyer: null, latePaymentSeconds: 0 });
  const { orders } = await shop.buyCart(sale, 'alice', { GIFT: 1, PHONE: 1, CASE: 1 });
  const [gift, phone, phoneCase] = orders as [Resource, Resource, Resource];
  const statuses = async () =>
    (await Promise.all([gift, phone, phoneCase].map((order) => shop.readOrder(order)))).map(({ status }) => status);
  return { sale, gift, phone, phoneCase, statuses };
}

async function close(sale: Resource): Promise<void> {
  await bodyOf(shop.control(sale, 'end'));
  await shop.untilSaleIs(sale, 'closed');
}

const paymentsOf = (sale: Resource) => shop.admin.list(`/v1/admin/payments?saleId=${sale.id}`);
const setAdjustment = ({ id }: Resource, checkoutAdjustment: number) =>
  bodyOf(shop.admin.patch(`/v1/admin/orders/${id}`, { checkoutAdjustment }));
const all = (status: string) => [status, status, status];

describe('a cart', () => {
  it.concurrent.each(PROVIDERS)(
    'is paid and refunded whole through $name, whichever order is named',
    async (provider) => {
      const { sale, gift, phone, phoneCase, statuses } = await placeCart();
      const trade = tradeFor(phoneCase);
      expect(await statuses()).toEqual(all('pending_payment'));

      await deliverTo(shop, [provider.paid(trade), provider.paid({ ...trade, orderId: phone.id })]);
      expect(await statuses()).toEqual(all('paid'));
      expect(await paymentsOf(sale)).toMatchObject([{ orderId: gift.id, amount: 1100, status: 'applied' }]);

      await deliverTo(shop, [provider.refunded(trade)]);
      expect(await statuses()).toEqual(all('refunded'));
      await shop.expectBalanced(sale);
    },
  );

  it.concurrent("is not bought by one order's amount", async () => {
    const { phone, statuses } = await placeCart();

    expect(await bodyOf(shop.pay(phone, { amount: 1000 }))).toMatchObject({ reason: 'amount_mismatch' });

    expect(await statuses()).toEqual(all('pending_payment'));
  });

  it.concurrent('is paid once in the sandbox, with its adjustment', async () => {
    const { sale, phone, phoneCase, statuses } = await placeCart();
    await setAdjustment(phone, 80);

    for (const { id, buyerId } of [phone, phoneCase])
      await bodyOf(shop.buyer(buyerId).post(`/v1/orders/${id}/sandbox-payment`));

    expect(await paymentsOf(sale)).toMatchObject([{ status: 'applied', amount: 1180, adjustment: 80 }]);
    expect(await statuses()).toEqual(all('paid'));
  });

  it.concurrent('is revived by a late payment only if all of its units are free', async () => {
    const { sale, phone, statuses } = await placeCart();
    await shop.expire(phone);
    await untilTime(inSeconds(0.25));
    const rival = await shop.buy(sale, 'rival', { sku: 'CASE' });

    expect(await bodyOf(shop.pay(phone, { amount: 1100 }))).toMatchObject({ reason: 'late' });
    expect(await statuses()).toEqual(all('expired'));

    await bodyOf(shop.cancel(rival));
    expect(await bodyOf(shop.pay(phone, { amount: 1100 }))).toMatchObject({ status: 'applied' });
    expect(await statuses()).toEqual(all('paid'));
    await shop.expectBalanced(sale);
  });

  it.concurrent.each(['open', 'closed'])('stays paid without its free order, with the sale %s', async (state) => {
    const { sale, gift, phone, phoneCase, statuses } = await placeCart();
    const payment = await bodyOf(shop.pay(phone, { amount: 1100, reference: 'first' }));
    await bodyOf(shop.admin.post(`/v1/admin/orders/${gift.id}/cancel`));
    await shop.expectBalanced(sale);
    if (state === 'closed') await close(sale);

    expect(await bodyOf(shop.pay(phoneCase, { amount: 1100, reference: 'first' }))).toMatchObject({ id: payment.id });
    expect(await bodyOf(shop.pay(phoneCase, { amount: 1100 }))).toMatchObject({
      orderId: gift.id,
      reason: 'duplicate',
    });
    await bodyOf(shop.refund(payment));

    expect(await statuses()).toEqual(['cancelled', 'refunded', 'refunded']);
    await shop.expectBalanced(sale);
  });
});

describe('checkoutAdjustment', () => {
  it.concurrent.each([
    ['WeChat Pay', 80, (trade: Trade) => wechat.paid(trade)],
    ['Alipay', -300, (trade: Trade) => alipay.paid(trade)],
    ['a PaymentIntent', 80, (trade: Trade) => stripe.intent(trade)],
  ])('must be in the one total of %s', async (_, adjustment, paid) => {
    const { sale, phone, phoneCase } = await placeCart();
    await setAdjustment(phoneCase, adjustment);
    const withIt = () => paid(tradeFor(phone, { amount: 1100 + adjustment }));

    await deliverTo(shop, [paid(tradeFor(phone)), withIt()]);
    await close(sale);
    await deliverTo(shop, [withIt()]);

    expect((await shop.readOrder(phone)).payments).toMatchObject([
      { reason: 'amount_mismatch', amount: 1100 },
      { status: 'applied', amount: 1100 + adjustment, adjustment },
      { reason: 'duplicate', adjustment },
    ]);
    await shop.expectBalanced(sale);
  });

  it.concurrent('gives way to the adjustment that a Checkout Session states', async () => {
    const order = await shop.buy(await shop.openSale({ price: 1000 }));
    await setAdjustment(order, 80);

    await deliverTo(shop, [stripe.paid(tradeFor(order), { fields: { amount_total: 1200 } })]);

    expect((await shop.readOrder(order)).payments).toMatchObject([{ status: 'applied', adjustment: 200 }]);
  });
});
