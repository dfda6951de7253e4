import fc from 'fast-check';
import { bodyOf, inSeconds, outcomeOf, type Resource, until, untilTime, useShop } from '../support/index.js';
import { type ModelOrder, SaleModel } from './sale-model.js';

const shop = useShop({ instances: 2 });

const STEPS = 150;

const step = fc.noBias(
  fc.record({
    action: fc.constantFrom('buy', 'buy', 'buy', 'buy', 'cancel', 'pay', 'pay', 'refund', 'adjust', 'expire', 'wipe'),
    buyerId: fc.constantFrom('alice', 'ALICE', 'bob', 'carol', 'dave'),
    sku: fc.constantFrom('A', 'B'),
    quantity: fc.constantFrom(1, 1, 2, 3),
    key: fc.constantFrom(undefined, 'k1', 'k2', 'k3', 'k4'),
    delta: fc.constantFrom(-2, -1, 1, 2, 3),
    either: fc.boolean(),
    pick: fc.nat(1000),
  }),
);

it.concurrent.each([1, 2, 3])(
  'answers a workload from seed %d as a model in memory does',
  async (seed) => {
    const items = [
      { sku: 'A', price: 100, stock: 5, limitPerBuyer: 2 },
      { sku: 'B', price: 250, stock: 3, limitPerBuyer: null },
    ];
    const sale = await shop.openSale({ limitPerBuyer: 3, items });
    const model = new SaleModel(3, items);
    const orders = new Map<ModelOrder, Resource>();
    const payments: Resource[] = [];
    const winners = () => new Set(model.orders.map((order) => order.buyerId)).size;

    for (const [index, next] of fc.sample(step, { seed, numRuns: STEPS }).entries()) {
      const { action, buyerId, sku, quantity, key, delta, either, pick } = next;
      const on = shop.instance(pick);
      const chosen = model.orders.at(-1 - (pick % Math.min(model.orders.length, 4)));
      const order = chosen && orders.get(chosen);
      const expectSame = (actual: unknown, expected: unknown) =>
        expect({ index, next, is: actual }).toEqual({ index, next, is: expected });
      const winnersBefore = winners();
      const emptySkus = items.filter((item) => model.stock(item.sku).available === 0);

      if (action === 'buy') {
        const reply = await shop.tryBuy(sale, buyerId, { sku, quantity, key, on });
        const expected = model.buy(buyerId, sku, quantity, key);
        if (typeof expected === 'string') expectSame(outcomeOf(reply), expected);
        else {
          if (!orders.has(expected)) orders.set(expected, reply.body);
          expectSame(
            [reply.status, reply.body.id, reply.body.status],
            [201, orders.get(expected)!.id, expected.status],
          );
        }
      } else if (action === 'adjust') {
        expectSame(outcomeOf(await shop.adjustStock(sale, delta, { sku, on })), model.adjust(sku, delta));
      } else if (action === 'cancel' && order) {
        expectSame(outcomeOf(await shop.cancel(order, { on })), model.cancel(chosen));
      } else if (action === 'pay' && order) {
        const payment = await bodyOf(shop.pay(order, { on }));
        payments.push(payment);
        expectSame(payment.reason, model.pay(chosen));
      } else if (action === 'refund' && payments.length > 0) {
        const which = payments.length - 1 - (pick % Math.min(payments.length, 5));
        await bodyOf(shop.refund(payments[which]!, { restock: either, on }));
        model.refund(which, either);
      } else if (action === 'expire' && order && chosen.status === 'pending_payment') {
        await shop.expire(order);
        chosen.status = 'expired';
      } else if (action === 'wipe' && pick % 5 === 0) {
        await shop.untilPersisted(sale);
        await shop.deleteKeys(await shop.keys(sale));
        await until(async () => (await shop.stock(sale)) && (await shop.keys(sale)).length > 0);
      }

      const reading = await bodyOf(shop.admin.get(`/v1/admin/sales/${sale.id}/stock`));
      expectSame(
        reading.items.map(({ sku, total, available, reserved, sold }: any) => ({
          sku,
          total,
          available,
          reserved,
          sold,
        })),
        items.map((item) => model.stock(item.sku)),
      );
      // Other instances hear of a returned unit or a new winner within 250 ms.
      const hasUnitReturned = emptySkus.some((item) => model.stock(item.sku).available > 0);
      if (hasUnitReturned || winners() > winnersBefore) await untilTime(inSeconds(0.25));
    }

    await shop.expectBalanced(sale);
    const stored = await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
    expect(new Map(stored.map(({ id, status }) => [id, status]))).toEqual(
      new Map([...orders].map(([{ status }, { id }]) => [id, status])),
    );
    expect(new Set(stored.map(({ status }) => status)).size).toBeGreaterThanOrEqual(3);
  },
  120_000,
);
