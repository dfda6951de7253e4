import { saleEvents } from '../support/events.js';
import { bodyOf, eventually, invalidFields, type Resource, times, until, useSharedShop } from '../support/index.js';
import { UNKNOWN_ID } from './matchers.js';

const shop = useSharedShop();

const STOCK = 10;
const SHIPPING = 80;
const ITEMS = [
  { sku: 'PHONE', price: 1000, stock: STOCK },
  { sku: 'CASE', price: 100, stock: STOCK },
  { sku: 'RED-CASE', price: 120, stockOf: 'CASE' },
  { sku: 'GIFT', price: 0, stock: STOCK },
];
const CART = { PHONE: 1, CASE: 2, 'RED-CASE': 1, GIFT: 1 };
const ALL = Object.keys(CART);

/** A call's body, with SKUs in place of `orderIds`. */
type Call = { refundedAmount?: number; skus?: string[]; restock?: boolean };

interface Case {
  title: string;
  /** Default: one order of a phone. */
  isCart?: boolean;
  /** Refunds a second payment, which bought nothing. */
  isDuplicate?: boolean;
  /** Each call with the events that it makes, or `replayed`. */
  calls: [Call, string[] | 'replayed'][];
  payment: [status: string, refundedAmount: number];
  refunded: string[];
  /** Units that have left the totals of the phone, the case and the gift. */
  gone: number[];
}

const [PART, WHOLE, ORDER] = ['payment.partially_refunded', 'payment.refunded', 'order.refunded'];

const CASES: Case[] = [
  {
    title: 'a full refund takes the order back, and a later call restocks it once',
    calls: [
      [{}, [ORDER, WHOLE]],
      [{}, 'replayed'],
      [{ restock: true }, []],
      [{ restock: true, skus: ['PHONE'] }, 'replayed'],
    ],
    payment: ['refunded', 1080],
    refunded: ['PHONE'],
    gone: [0, 0, 0],
  },
  {
    title: 'a partial refund is a total, which only rises and leaves the order paid',
    calls: [
      [{ refundedAmount: 0 }, 'replayed'],
      [{ refundedAmount: 80, restock: true }, [PART]],
      [{ refundedAmount: 80 }, 'replayed'],
      [{ refundedAmount: 1079 }, [PART]],
      [{ refundedAmount: 80 }, 'replayed'],
    ],
    payment: ['applied', 1079],
    refunded: [],
    gone: [0, 0, 0],
  },
  {
    title: 'parts that reach the whole are a full refund',
    calls: [
      [{ refundedAmount: 500 }, [PART]],
      [{ refundedAmount: 1080 }, [ORDER, WHOLE]],
      [{ refundedAmount: 500 }, 'replayed'],
    ],
    payment: ['refunded', 1080],
    refunded: ['PHONE'],
    gone: [1, 0, 0],
  },
  {
    title: 'an order goes back without its shipping, and is restocked only once',
    calls: [
      [{ refundedAmount: 1000, skus: ['PHONE'], restock: true }, [ORDER, PART]],
      [{ restock: true }, [WHOLE]],
    ],
    payment: ['refunded', 1080],
    refunded: ['PHONE'],
    gone: [0, 0, 0],
  },
  {
    title: 'a refund due stays due until all of it has gone back, and moves nothing',
    isDuplicate: true,
    calls: [[{ refundedAmount: 1, restock: true }, [PART]]],
    payment: ['refund_due', 1],
    refunded: [],
    gone: [0, 0, 0],
  },
  {
    title: 'a full refund takes back a whole cart',
    isCart: true,
    calls: [[{}, [ORDER, ORDER, ORDER, ORDER, WHOLE]]],
    payment: ['refunded', 1400],
    refunded: ALL,
    gone: [1, 3, 1],
  },
  {
    title: 'one order of a cart goes back alone, and on sale again',
    isCart: true,
    calls: [
      [{ refundedAmount: 200, skus: ['CASE'], restock: true }, [ORDER, PART]],
      [{ refundedAmount: 200, skus: ['CASE', 'CASE'], restock: true }, 'replayed'],
    ],
    payment: ['applied', 200],
    refunded: ['CASE'],
    gone: [0, 0, 0],
  },
  {
    title: 'orders go back after their money, and a restock takes only those named',
    isCart: true,
    calls: [
      [{ refundedAmount: 320 }, [PART]],
      [{ refundedAmount: 320, skus: ['CASE'] }, [ORDER]],
      [{ refundedAmount: 120, skus: ['RED-CASE'] }, [ORDER]],
      [{ refundedAmount: 320, skus: ['RED-CASE'], restock: true }, []],
    ],
    payment: ['applied', 320],
    refunded: ['CASE', 'RED-CASE'],
    gone: [0, 2, 0],
  },
  {
    title: 'a full refund of a cart restocks the named orders, and later the rest',
    isCart: true,
    calls: [
      [{ skus: ['CASE'], restock: true }, [ORDER, ORDER, ORDER, ORDER, WHOLE]],
      [{ restock: true }, []],
      [{ restock: true }, 'replayed'],
    ],
    payment: ['refunded', 1400],
    refunded: ALL,
    gone: [0, 0, 0],
  },
  {
    title: 'a free order goes back with no money',
    isCart: true,
    calls: [[{ refundedAmount: 0, skus: ['GIFT'] }, [ORDER]]],
    payment: ['applied', 0],
    refunded: ['GIFT'],
    gone: [0, 0, 1],
  },
];

async function paid({ isCart = false, isDuplicate = false } = {}) {
  const sale = await shop.openSale({ items: ITEMS, carts: true, limitPerBuyer: null, latePaymentSeconds: 0 });
  const orders: Resource[] = isCart ? (await shop.buyCart(sale, 'alice', CART)).orders : [await shop.buy(sale)];
  const money = { amount: (orders[0]!.cartAmount ?? orders[0]!.amount) + SHIPPING, adjustment: SHIPPING };
  if (isDuplicate) await bodyOf(shop.pay(orders[0]!, money));
  return { sale, orders, payment: await bodyOf(shop.pay(orders[0]!, money)) };
}

async function close(sale: Resource): Promise<void> {
  await bodyOf(shop.control(sale, 'end'));
  await eventually(async () => expect((await eventsOf(sale)).at(-1).type).toBe('sale.closed'));
}

async function rebuild(sale: Resource): Promise<void> {
  await shop.deleteKeys(await shop.keys(sale));
  await until(() => shop.stock(sale));
}

const eventsOf = (sale: Resource) => saleEvents(shop, sale);

describe.each(['open', 'rebuilt after each call', 'closed'])('in a sale that is %s', (state) => {
  it.concurrent.each(CASES)('$title', async (expected) => {
    const { sale, orders, payment } = await paid(expected);
    if (state === 'closed') await close(sale);

    for (const [at, [{ skus, ...body }, events]] of expected.calls.entries()) {
      const orderIds = skus?.map((sku) => orders.find((order) => order.sku === sku)!.id);
      const before = (await eventsOf(sale)).length;
      const { status, headers } = await shop.refund(payment, { ...body, orderIds, on: shop.instance(at) });
      const made = (await eventsOf(sale)).slice(before).map(({ type }) => type);
      expect([at, status, headers['idempotent-replayed'], made]).toEqual(
        events === 'replayed' ? [at, 200, 'true', []] : [at, 200, undefined, events],
      );
      if (state.startsWith('rebuilt')) await rebuild(sale);
    }

    const now = await Promise.all(orders.map((order) => shop.readOrder(order)));
    const { status, refundedAmount } = now.at(-1)!.payments.at(-1);
    const stock = await Promise.all(['PHONE', 'CASE', 'GIFT'].map((sku) => shop.stock(sale, sku)));
    expect([status, refundedAmount]).toEqual(expected.payment);
    expect(now.filter((order) => order.status !== 'paid').map(({ sku, status }) => [sku, status])).toEqual(
      expected.refunded.map((sku) => [sku, 'refunded']),
    );
    expect(stock.map(({ total }) => STOCK - total)).toEqual(expected.gone);
    expect(await shop.audit(sale)).toMatchObject({ ok: true, findings: [] });
  });
});

describe.each(['open', 'closed'])('in a sale that is %s, a refund', (state) => {
  it.concurrent('that races others ends at the highest total, with each order restocked once', async () => {
    const { sale, orders, payment } = await paid({ isCart: true });
    if (state === 'closed') await close(sale);

    await times(12, (n) => {
      const body = { refundedAmount: 100 * n, orderIds: [orders[n % 3]!.id], restock: true };
      return bodyOf(shop.refund(payment, { ...body, on: shop.instance(n) }));
    });

    expect((await shop.readOrder(orders[3]!)).payments).toMatchObject([{ status: 'applied', refundedAmount: 1100 }]);
    expect(await shop.stock(sale, 'CASE')).toMatchObject({ total: STOCK, available: STOCK });
    expect((await eventsOf(sale)).filter(({ type }) => type === ORDER)).toHaveLength(3);
    expect(await shop.audit(sale)).toMatchObject({ ok: true });
  });

  it.concurrent('is refused whole if its total or one of its orders does not fit the payment', async () => {
    const { sale, orders, payment } = await paid();
    const duplicate = await bodyOf(shop.pay(orders[0]!));
    if (state === 'closed') await close(sale);
    const { id } = orders[0]!;
    const bad = {
      refundedAmount: [1081, -1, 0.5, '5', null],
      orderIds: [[id, UNKNOWN_ID], id, [1], ['x'], Array(21).fill(id), null],
    };

    for (const [field, values] of Object.entries(bad)) {
      for (const value of values)
        expect(await invalidFields(shop.refund(payment, { [field]: value }))).toEqual([field]);
    }
    expect(await invalidFields(shop.refund(duplicate, { orderIds: [id] }))).toEqual(['orderIds']);

    const payments = [{ refundedAmount: 0 }, { refundedAmount: 0 }];
    expect(await shop.readOrder(orders[0]!)).toMatchObject({ status: 'paid', payments });
  });
});

describe('the audit of a cart that is partly refunded', () => {
  it.concurrent.each([
    ['total_mismatch', "UPDATE orders SET back_on_sale = 1 WHERE sku = 'RED-CASE' AND"],
    ['paid_without_payment', 'UPDATE payments SET adjustment = 0 WHERE'],
    ['payment_without_order', "UPDATE orders SET status = 'expired' WHERE sku = 'GIFT' AND"],
    ['refund_mismatch', 'UPDATE payments SET refund_changed_at = NULL WHERE'],
    ['refund_mismatch', 'UPDATE payments SET refunded_part = amount WHERE'],
  ])('finds a %s after %s …', async (code, damage) => {
    const { sale, orders, payment } = await paid({ isCart: true });
    await bodyOf(shop.refund(payment, { refundedAmount: 120, orderIds: [orders[2]!.id] }));
    await close(sale);

    await shop.sql(`${damage} sale_id = ?`, [sale.id]);

    expect((await shop.audit(sale)).findings).toContainEqual(expect.objectContaining({ code }));
  });
});
