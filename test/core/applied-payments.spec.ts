import { saleEvents } from '../support/events.js';
import { bodyOf, outcomeOf, type Resource, SKU, times, unique, until, useSharedShop } from '../support/index.js';
import { UNKNOWN_ID } from './matchers.js';

const shop = useSharedShop();

const apply = ({ id }: Resource, orderId?: string, instance = 0) =>
  shop.admin.post(`/v1/admin/payments/${id}/apply`, { orderId }, { on: shop.instance(instance) });

const refusalOf = async (payment: Resource, orderId?: string) => {
  const { status, body } = await apply(payment, orderId);
  return [status, body.detailCode];
};

async function overpaid(fields: object = {}) {
  const sale = await shop.openSale({ price: 18_000, latePaymentSeconds: 0, ...fields });
  const order = await shop.buy(sale);
  const report = { amount: 18_500, reference: unique('ref') };
  return { sale, order, report, payment: await bodyOf(shop.pay(order, report)) };
}

async function close(sale: Resource): Promise<void> {
  await bodyOf(shop.control(sale, 'end'));
  await until(async () => (await saleEvents(shop, sale)).some(({ type }) => type === 'sale.closed'));
}

describe('a refund due', () => {
  it.concurrent('is told to its buyer, and found by their id', async () => {
    const { sale, order, payment } = await overpaid();
    await bodyOf(shop.pay(await shop.buy(sale)));

    const message = await until(async () => (await bodyOf(shop.buyer(order.buyerId).get('/v1/inbox'))).data[0]);

    expect(message).toMatchObject({
      type: 'payment.refund_due',
      saleId: sale.id,
      data: { id: payment.id, orderId: order.id, amount: 18_500, reason: 'amount_mismatch' },
    });
    expect(await shop.admin.list(`/v1/admin/payments?buyerId=${order.buyerId}`)).toMatchObject([{ id: payment.id }]);
    expect(await shop.admin.list(`/v1/admin/payments?buyerId=${unique('nobody')}`)).toEqual([]);
  });

  it.concurrent('buys its order once when it is applied, with the difference as its adjustment', async () => {
    const { sale, order, report, payment } = await overpaid();

    const replies = await times(4, (n) => apply(payment, undefined, n));

    const applied = { id: payment.id, status: 'applied', reason: null, adjustment: 500, order: { status: 'paid' } };
    expect(replies.map(({ body }) => body)).toMatchObject(Array(4).fill(applied));
    expect(replies.filter(({ headers }) => !headers['idempotent-replayed'])).toHaveLength(1);
    expect(await bodyOf(shop.pay(order, report))).toMatchObject(applied);
    expect((await saleEvents(shop, sale)).filter(({ type }) => type === 'order.paid')).toHaveLength(1);
    expect(await shop.audit(sale)).toMatchObject({ ok: true, findings: [] });
  });

  it.concurrent.each(['open', 'rebuilt', 'closed'])(
    'buys another order, and its first report stays a repeat in a sale that is %s',
    async (state) => {
      const { sale, order, report, payment } = await overpaid({ limitPerBuyer: null });
      await bodyOf(shop.cancel(order));
      const other = await shop.buy(sale, order.buyerId, { quantity: 2 });
      const applied = {
        id: payment.id,
        orderId: other.id,
        adjustment: -17_500,
        order: { id: other.id, status: 'paid' },
      };

      expect(await bodyOf(apply(payment, other.id))).toMatchObject(applied);
      if (state !== 'open') await (state === 'closed' ? close(sale) : shop.rebuild(sale));

      const repeat = await shop.pay(order, report);
      expect([repeat.headers['idempotent-replayed'], repeat.body]).toMatchObject(['true', applied]);
      expect(await bodyOf(apply(payment, other.id))).toMatchObject(applied);
      expect(outcomeOf(await apply(payment, order.id))).toBe('invalid_state');
      expect(await shop.readOrder(order)).toMatchObject({ status: 'cancelled', payments: [] });
      expect(await bodyOf(shop.refund(payment))).toMatchObject({ order: { id: other.id, status: 'refunded' } });
      expect(await shop.audit(sale)).toMatchObject({ ok: true, findings: [] });
    },
  );

  it.concurrent('revives an expired order only while its unit is free', async () => {
    const { sale, order, payment } = await overpaid({ stock: 1 });
    await shop.expire(order);
    const rival = await until(async () => {
      const { status, body } = await shop.tryBuy(sale);
      return status === 201 && body;
    });

    expect(await refusalOf(payment)).toEqual([409, 'order_not_revivable']);
    await bodyOf(shop.cancel(rival));

    expect(await bodyOf(apply(payment))).toMatchObject({ order: { status: 'paid' } });
    expect(await shop.stock(sale, SKU)).toMatchObject({ sold: 1, available: 0 });
  });

  it.concurrent('is not applied where it cannot buy, and says why', async () => {
    const [{ sale, order, payment }, elsewhere, rehearsal] = await Promise.all([
      overpaid(),
      overpaid(),
      overpaid({ test: true }),
    ]);
    const [paid, twin] = await times(2, () => shop.buy(sale));
    await bodyOf(shop.pay(paid!));
    await bodyOf(shop.pay(twin!, { amount: 1, reference: payment.reference }));
    const foreign = await bodyOf(shop.pay(order, { currency: 'JPY' }));

    expect(await refusalOf(payment, paid!.id)).toEqual([409, 'order_settled']);
    expect(await refusalOf(payment, twin!.id)).toEqual([409, 'order_has_reference']);
    expect(await refusalOf(payment, elsewhere.order.id)).toEqual([409, 'order_not_in_sale']);
    expect(await refusalOf(foreign)).toEqual([409, 'payment_in_other_currency']);
    expect(await refusalOf(rehearsal.payment)).toEqual([409, 'payment_in_test_sale']);
    expect(await refusalOf({ id: UNKNOWN_ID })).toEqual([404, 'no_payment']);
    await bodyOf(shop.admin.put(`/v1/admin/payments/${elsewhere.payment.id}/dispute`, { status: 'open' }));
    expect(await refusalOf(elsewhere.payment)).toEqual([409, 'payment_disputed']);
    await bodyOf(shop.refund(payment, { refundedAmount: 500 }));
    expect(await refusalOf(payment)).toEqual([409, 'payment_refund_begun']);
    await bodyOf(shop.refund(payment));
    expect(await refusalOf(payment)).toEqual([409, 'payment_not_due']);
    await bodyOf(shop.cancel(elsewhere.order));
    await close(elsewhere.sale);
    expect(await refusalOf(elsewhere.payment)).toEqual([409, 'payment_without_open_sale']);
    expect(await shop.readOrder(order)).toMatchObject({ status: 'pending_payment' });
  });

  it.concurrent('that its first order no longer leads to is found by the audit', async () => {
    const { sale, order, payment } = await overpaid();
    await bodyOf(shop.cancel(order));
    await bodyOf(apply(payment, (await shop.buy(sale)).id));
    await close(sale);

    await shop.sql('UPDATE orders SET payments_moved_to = NULL WHERE sale_id = ?', [sale.id]);

    expect((await shop.audit(sale)).findings).toMatchObject([{ code: 'payment_mismatch' }]);
  });
});
