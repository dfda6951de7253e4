import {
  bodyOf,
  invalidFields,
  outcomeOf,
  type Resource,
  times,
  unique,
  until,
  useSharedShop,
} from '../support/index.js';
import { saleEvents } from '../support/events.js';
import { UNKNOWN_ID } from './matchers.js';

const shop = useSharedShop();

const ITEMS = [
  { sku: 'TICKET', price: 1000, stock: 10 },
  { sku: 'POSTER', price: 500, stock: 10 },
];

const openSale = () => shop.openSale({ items: ITEMS, carts: true, limitPerBuyer: 3, latePaymentSeconds: 0 });

async function threeTickets() {
  const sale = await openSale();
  const order = await shop.buy(sale, unique('buyer'), { sku: 'TICKET', quantity: 3 });
  return { sale, order, payment: await bodyOf(shop.pay(order)) };
}

async function bringInto(state: string, sale: Resource): Promise<void> {
  if (state === 'rebuilt') {
    await shop.rebuild(sale);
  } else if (state === 'closed') {
    await bodyOf(shop.control(sale, 'end'));
    await until(async () => (await saleEvents(shop, sale)).some(({ type }) => type === 'sale.closed'));
  }
}

const refundWithKey = ({ id }: Resource, body: object, key: string, instance = 0) =>
  shop.admin.post(`/v1/admin/payments/${id}/refund`, body, { key, on: shop.instance(instance) });

describe.each(['open', 'rebuilt', 'closed'])('in a sale that is %s', (state) => {
  it.concurrent('an order goes back unit by unit, and is refunded with its last', async () => {
    const { sale, order, payment } = await threeTickets();
    if (state === 'closed') await bringInto(state, sale);
    const eventsBefore = (await saleEvents(shop, sale)).length;
    const steps = [
      [{ quantity: 1 }, 1000, ['paid', 1, 0], { total: 9, sold: 2 }],
      [{ quantity: 1, restocked: 1 }, undefined, ['paid', 1, 1], { total: 10, sold: 2 }],
      [{ quantity: 2 }, undefined, ['paid', 2, 1], { total: 9, sold: 1 }],
      [{ quantity: 1, restocked: 0 }, undefined, ['paid', 2, 1], { total: 9, sold: 1 }],
      [{ quantity: 3, restocked: 2 }, 2500, ['refunded', 3, 2], { total: 9, sold: 0 }],
      [{ quantity: 3, restocked: 3 }, undefined, ['refunded', 3, 3], { total: 10, sold: 0 }],
    ] as const;

    for (const [units, refundedAmount, expected, stock] of steps) {
      await bodyOf(shop.refund(payment, { refundedAmount, returns: [{ orderId: order.id, ...units }] }));
      if (state === 'rebuilt') await bringInto(state, sale);
      const { status, returnedQuantity, restockedQuantity } = await shop.readOrder(order);
      expect([status, returnedQuantity, restockedQuantity]).toEqual(expected);
      expect(await shop.stock(sale, 'TICKET')).toMatchObject(stock);
      expect(await shop.audit(sale)).toMatchObject({ ok: true, findings: [] });
    }

    expect((await shop.readOrder(order)).payments).toMatchObject([{ status: 'applied', refundedAmount: 2500 }]);
    const events = (await saleEvents(shop, sale)).slice(eventsBefore).filter(({ type }) => type.startsWith('order.'));
    expect(events.map(({ type, data }) => [type, data.returnedQuantity])).toEqual([
      ['order.updated', 1],
      ['order.updated', 2],
      ['order.refunded', 3],
    ]);
  });

  it.concurrent('a full refund takes back only the units that are still out', async () => {
    const { sale, order, payment } = await threeTickets();
    await bodyOf(shop.refund(payment, { returns: [{ orderId: order.id, quantity: 1 }], restock: true }));
    await bringInto(state, sale);

    const { order: refunded } = await bodyOf(shop.refund(payment));

    expect(refunded).toMatchObject({ status: 'refunded', returnedQuantity: 3, restockedQuantity: 1 });
    expect(await shop.stock(sale, 'TICKET')).toMatchObject({ total: 8, sold: 0, available: 8 });
    expect(await shop.audit(sale)).toMatchObject({ ok: true, findings: [] });
  });

  it.concurrent('a payment of 0 takes back only what is named, until that is everything', async () => {
    const sale = await openSale();
    const [tickets, poster] = (await shop.buyCart(sale, unique('buyer'), { TICKET: 2, POSTER: 1 })).orders;
    const payment = await bodyOf(shop.pay(tickets, { amount: 0, adjustment: -2500 }));
    await bringInto(state, sale);

    const first = await bodyOf(shop.refund(payment, { orderIds: [poster.id], restock: true }));
    const second = await bodyOf(shop.refund(payment, { returns: [{ orderId: tickets.id, quantity: 1 }] }));

    expect(first).toMatchObject({ status: 'applied', order: { status: 'paid', returnedQuantity: 0 } });
    expect(second).toMatchObject({ status: 'applied', order: { status: 'paid', returnedQuantity: 1 } });
    expect(await shop.readOrder(poster)).toMatchObject({ status: 'refunded', restockedQuantity: 1 });
    expect(await shop.audit(sale)).toMatchObject({ ok: true, findings: [] });
    expect(await bodyOf(shop.refund(payment, { orderIds: [tickets.id] }))).toMatchObject({ status: 'refunded' });
  });

  it.concurrent('one of two refunds from the same total is refused, and the other can be repeated', async () => {
    const { sale, order, payment } = await threeTickets();
    if (state === 'closed') await bringInto(state, sale);
    const bodies = [400, 700].map((refundedAmount) => ({ refundedAmount, previousRefundedAmount: 0 }));

    const replies = await times(2, (n) => refundWithKey(payment, bodies[n]!, `key-${n}`, n));

    expect(replies.map(outcomeOf)).toEqual(expect.arrayContaining([200, 'invalid_state']));
    const won = replies.findIndex(({ status }) => status === 200);
    const further = { previousRefundedAmount: bodies[won]!.refundedAmount, refundedAmount: 900 };
    await bodyOf(refundWithKey(payment, further, 'further'));
    if (state === 'rebuilt') await bringInto(state, sale);
    const repeat = await refundWithKey(payment, bodies[won]!, `key-${won}`);
    expect([repeat.status, repeat.headers['idempotent-replayed']]).toEqual([200, 'true']);
    expect((await refundWithKey(payment, bodies[won]!, 'another')).body.detailCode).toBe('refunds_changed');
    expect((await shop.readOrder(order)).payments).toMatchObject([{ refundedAmount: 900 }]);
  });
});

it.concurrent.each(['open', 'rebuilt'])(
  'lets a buyer buy again what they returned, in a sale that is %s',
  async (state) => {
    const { sale, order, payment } = await threeTickets();
    await bodyOf(shop.refund(payment, { returns: [{ orderId: order.id, quantity: 1 }] }));
    await bringInto(state, sale);

    expect(outcomeOf(await shop.tryBuy(sale, order.buyerId, { sku: 'TICKET', quantity: 2 }))).toBe('limit_reached');
    expect(outcomeOf(await shop.tryBuy(sale, order.buyerId, { sku: 'TICKET', quantity: 1 }))).toBe(201);
  },
);

it.concurrent('refuses returns that do not fit the order, and changes nothing', async () => {
  const { order, payment } = await threeTickets();
  const one = { orderId: order.id, quantity: 1 };
  const bad: [unknown, string][] = [
    [[{ ...one, quantity: 4 }], 'returns[0].quantity'],
    [[{ ...one, quantity: -1 }], 'returns[0].quantity'],
    [[{ ...one, restocked: 2 }], 'returns[0].restocked'],
    [[one, { ...one, orderId: UNKNOWN_ID }], 'returns[1].orderId'],
    [[one, one], 'returns[1].orderId'],
    [one, 'returns'],
  ];

  for (const [returns, field] of bad) {
    expect(await invalidFields(shop.refund(payment, { refundedAmount: 1, returns }))).toEqual([field]);
  }

  expect(await shop.readOrder(order)).toMatchObject({ returnedQuantity: 0, payments: [{ refundedAmount: 0 }] });
});

it.concurrent.each([
  ['counter_mismatch', 'returned_part = 2'],
  ['total_mismatch', 'restocked_part = 1'],
  ['refund_mismatch', 'restocked_part = 2'],
])('has an audit that finds a %s after %s', async (code, damage) => {
  const { sale, order, payment } = await threeTickets();
  await bodyOf(shop.refund(payment, { returns: [{ orderId: order.id, quantity: 1 }] }));
  await bringInto('closed', sale);

  await shop.sql(`UPDATE orders SET ${damage} WHERE sale_id = ?`, [sale.id]);

  expect((await shop.audit(sale)).findings).toContainEqual(expect.objectContaining({ code }));
});
