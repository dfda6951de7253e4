import fc from 'fast-check';
import { deliverTo, tradeFor, wechat } from '../integrate/providers.js';
import { stockMoves } from '../support/events.js';
import { bodyOf, inSeconds, outcomeOf, type Resource, until, untilTime, useSharedShop } from '../support/index.js';
import { type ModelOrder, type ModelPayment, type ModelSale, SaleModel } from './sale-model.js';
import { StatementModel } from './statement-model.js';

const shop = useSharedShop();

const STEPS = 200;
const SHIPPING = 30;

const SALE: ModelSale = {
  limitPerBuyer: 5,
  groups: [{ id: 'style', limitPerBuyer: 3 }],
  items: [
    { sku: 'A', price: 100, stock: 8, limitPerBuyer: 2, group: 'style' },
    { sku: 'B', price: 250, stock: 7 },
    { sku: 'SHARES-B', price: 150, stockOf: 'B', group: 'style' },
    { sku: 'GIFT', price: 0, stock: 9 },
  ],
};
const OWNERS = SALE.items.filter(({ stockOf }) => !stockOf).map(({ sku }) => sku);

// As values, 'alice' and 'ALICE' would be one.
const claimsOf = (buyerId: string) => ({ phone: Buffer.from(buyerId).toString('hex') });

const step = fc.noBias(
  fc.record({
    action: fc.constantFrom(...'buy buy buy buy cancel ship pay pay refund refund adjust expire wipe'.split(' ')),
    buyerId: fc.constantFrom('alice', 'ALICE', 'bob', 'carol', 'dave'),
    sku: fc.constantFrom('A', 'B', 'SHARES-B'),
    /** Further SKUs, which make the purchase a cart. */
    mates: fc.constantFrom<string[]>([], [], [], ['A'], ['GIFT'], ['SHARES-B'], ['B', 'GIFT']),
    quantity: fc.constantFrom(1, 1, 2, 3),
    key: fc.constantFrom(undefined, undefined, 'k1', 'k2', 'k3', 'k4'),
    delta: fc.constantFrom(-2, -1, 1, 2, 3),
    share: fc.constantFrom(0, 0.3, 0.6, 1),
    either: fc.boolean(),
    pick: fc.nat(1000),
  }),
);

it.concurrent.each([1, 3, 4])(
  'answers a workload from seed %d as a model in memory does',
  async (seed) => {
    const sale = await shop.openSale({
      ...SALE,
      onePer: ['phone'],
      carts: true,
      paymentWindowSeconds: 86_400,
      endsAt: inSeconds(86_400),
    });
    const model = new SaleModel(SALE);
    const orders = new Map<ModelOrder, Resource>();
    const payments: [ModelPayment, Resource][] = [];
    const moves = SALE.items.flatMap(({ sku, stock }) => (stock ? `added ${sku} ${stock}` : []));
    const statements = new Map<string, StatementModel>();
    const winners = () => new Set(model.carts.map((cart) => cart.buyerId)).size;

    for (const [index, next] of fc.sample(step, { seed, numRuns: STEPS }).entries()) {
      const { action, buyerId, sku, mates, quantity, key, delta, share, either, pick } = next;
      const on = shop.instance(pick);
      const oneOf = <T>(some: T[]) => some.at(-1 - (pick % Math.min(some.length, 4)));
      const cart = oneOf(model.carts);
      const order = cart && orders.get(oneOf(cart.orders)!);
      const isUnpaid = cart?.orders[0]!.status === 'pending_payment';
      const expectSame = (actual: unknown, expected: unknown) =>
        expect({ index, next, is: actual }).toEqual({ index, next, is: expected });
      const winnersBefore = winners();
      const emptySkus = OWNERS.filter((owner) => model.stock(owner).available === 0);

      // Beside the step's action, so that an order meets several checkouts in its short life.
      if (order && share > 0.5) {
        const [reference, replaces] = [`tab-${quantity}`, either ? 'tab-1' : undefined];
        const reply = await shop.checkOut(order, { reference, replaces, on });
        const expected = model.checkOut(cart, reference, replaces);
        expectSame(
          [outcomeOf(reply), reply.body.reference, reply.body.amount],
          [
            expected,
            expected === 'invalid_state' ? undefined : cart.checkoutReference,
            expected === 200 ? cart.amount : undefined,
          ],
        );
      }

      if (cart && delta === 1) {
        const reply = await shop.tryBuy(sale, `twin-${index}`, { sku, claims: claimsOf(cart.buyerId), on });
        expectSame(reply.body.limit ?? outcomeOf(reply), model.buyWithTakenPhone(sku));
      }

      if (action === 'buy') {
        const claims = claimsOf(buyerId);
        const wanted = { [sku]: quantity, ...Object.fromEntries(mates.map((mate) => [mate, 1])) };
        const reply = await (Object.keys(wanted).length > 1
          ? shop.tryBuyCart(sale, buyerId, wanted, { key, claims, on })
          : shop.tryBuy(sale, buyerId, { sku, quantity: wanted[sku], key, claims, on }));
        const expected = model.buy(buyerId, wanted, key);
        expectSame(outcomeOf(reply), typeof expected === 'string' ? expected : 201);
        if (typeof expected !== 'string') {
          const made: Resource[] = reply.body.orders ?? [reply.body];
          for (const [at, one] of expected.orders.entries()) if (!orders.has(one)) orders.set(one, made[at]!);
          expectSame(
            [reply.body.amount, made.map(({ id, status }) => [id, status])],
            [expected.amount, expected.orders.map((one) => [orders.get(one)!.id, one.status])],
          );
        }
      } else if (action === 'adjust') {
        const owner = OWNERS[pick % OWNERS.length]!;
        const expected = model.adjust(owner, delta);
        expectSame(outcomeOf(await shop.adjustStock(sale, delta, { sku: owner, on })), expected);
        if (expected === 201) moves.push(`adjusted ${owner} ${delta} recount`);
      } else if (action === 'cancel' && order) {
        expectSame(outcomeOf(await shop.cancel(order, { on })), model.cancel(cart));
      } else if (action === 'ship' && order && isUnpaid) {
        await bodyOf(shop.admin.patch(`/v1/admin/orders/${order.id}`, { checkoutAdjustment: SHIPPING }, { on }));
        cart.checkoutAdjustment = SHIPPING;
      } else if (action === 'pay' && order) {
        const trade = tradeFor(order, { amount: cart.amount + (share > 0 ? cart.checkoutAdjustment : 0) });
        await deliverTo(shop, [wechat.paid(trade)], { on });
        const payment = (await shop.readOrder(order)).payments.at(-1);
        const expected = model.pay(cart, trade.amount);
        payments.push([expected, payment]);
        statements.set(payment.id, new StatementModel(trade.amount));
        expectSame([payment.reference, payment.reason], [trade.reference, expected.reason]);
      } else if (action === 'refund' && payments.length > 0) {
        const [expected, payment] = oneOf(payments)!;
        const refundedAmount = Math.floor(share * expected.amount);
        const named = quantity === 1 ? expected.bought.filter((_, at) => (pick >> (at + 2)) & 1) : undefined;
        const orderIds = named?.map((one) => orders.get(one)!.id);
        const { headers, body } = await shop.refund(payment, { refundedAmount, orderIds, restock: either, on });
        const hasChanged = model.refund(expected, refundedAmount, named, either);
        expectSame([!headers['idempotent-replayed'], body.refundedAmount], [hasChanged, expected.refundedAmount]);
        statements.get(payment.id)!.refundTo(expected.refundedAmount);
        if (delta > 0 && expected.bought.length > 0) {
          const status = ['open', 'won', 'lost'][delta - 1]!;
          await bodyOf(shop.admin.put(`/v1/admin/payments/${payment.id}/dispute`, { status }, { on }));
          statements.get(payment.id)!.disputeIs(status);
        }
      } else if (action === 'expire' && order && isUnpaid) {
        await shop.expire(order);
        model.move(cart, 'expired');
      } else if (action === 'wipe' && pick % 5 === 0) {
        await shop.untilPersisted(sale);
        await shop.deleteKeys(await shop.keys(sale));
        await until(async () => (await shop.stock(sale)) && (await shop.keys(sale)).length > 0);
      }

      const due = payments.findLast(([{ reason }]) => reason !== null);
      if (delta === 3 && due && cart) {
        const [expected, { id }] = due;
        const body = either ? { orderId: order!.id } : {};
        const reply = await shop.admin.post(`/v1/admin/payments/${id}/apply`, body, { on });
        expectSame(outcomeOf(reply), model.apply(expected, either ? cart : expected.cart));
      }

      const returnable = payments.findLast(([{ bought }]) => bought.some((one) => one.quantity > 1));
      if (delta === -2 && returnable) {
        const [{ bought, refundedAmount }, payment] = returnable;
        const one = bought.find((each) => each.quantity > 1)!;
        const units = { quantity: Math.min(quantity, one.quantity), restocked: Number(either) };
        const isStale = key === 'k1';
        const previousRefundedAmount = refundedAmount + Number(isStale);
        const returns = [{ orderId: orders.get(one)!.id, ...units }];
        const reply = await shop.refund(payment, { returns, previousRefundedAmount, on });
        if (!isStale) model.takeBack(one, units.quantity, units.restocked);
        expectSame(outcomeOf(reply), isStale ? 'invalid_state' : 200);
      }

      const reading = await bodyOf(shop.admin.get(`/v1/admin/sales/${sale.id}/stock`));
      expectSame(
        reading.items,
        OWNERS.map((owner) => ({ ...model.stock(owner), waiting: 0 })),
      );
      // Other instances hear of a returned unit or a new winner within 250 ms.
      const hasUnitReturned = emptySkus.some((owner) => model.stock(owner).available > 0);
      if (hasUnitReturned || winners() > winnersBefore) await untilTime(inSeconds(0.25));
    }

    await shop.expectBalanced(sale);
    const statement = await shop.admin.list(`/v1/admin/statement?saleId=${sale.id}`);
    for (const [id, { rows }] of statements) {
      expect(statement.filter(({ paymentId }) => paymentId === id).map(({ kind, amount }) => [kind, amount])).toEqual(
        rows,
      );
    }
    expect(await stockMoves(shop, sale)).toEqual(moves);
    const stored = await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
    expect(new Map(stored.map((one) => [one.id, [one.status, one.returnedQuantity, one.restockedQuantity]]))).toEqual(
      new Map([...orders].map(([{ status, returned, restocked }, { id }]) => [id, [status, returned, restocked]])),
    );
    expect(new Set(stored.map(({ status }) => status)).size).toBeGreaterThanOrEqual(3);
    expect(payments.some(([{ bought, refundedAmount }]) => bought.length > 1 && refundedAmount > 0)).toBe(true);
  },
  120_000,
);
