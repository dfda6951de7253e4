import pLimit from 'p-limit';
import { bodyOf, eventually, type Resource, until } from '../../../test/support/index.js';
import { type Customer, ORDER, signIn } from './customers.js';
import { IS_FULL, type Vendure } from './vendure.js';

const { BUYERS, UNITS, WALKERS } = IS_FULL
  ? { BUYERS: 1000, UNITS: 50, WALKERS: 10 }
  : { BUYERS: 20, UNITS: 6, WALKERS: 2 };
const ORDINARY_UNITS = 7;
const PRICE = 6000;
// Vendure finishes only a few checkouts a second, so the crowd comes to it through so many connections.
const atVendure = pLimit(40);

const payersIn = (charges: { code: string }[]) => new Set(charges.map(({ code }) => code)).size;
const tell = (text: string) => process.stderr.write(`${BUYERS} buyers, ${UNITS} units. ${text}\n`);

/** These end Vendure's processes, so they come after all other tests. */
export function crowdTests(vendure: Vendure): void {
  const { flashsale } = vendure;

  /** As a buyer would, they try again until their order is there. */
  function checkOutThroughOutages(customer: Customer, won: Resource): Promise<any> {
    return until(async () => {
      const { orders } = await customer.call(`{ activeCustomer { orders { items { ${ORDER} } } } }`);
      const [order] = orders.items;
      if (order?.state === 'PaymentSettled') return order;
      if (order?.state !== 'ArrangingPayment') await customer.addWon(won);
      const result = await (order?.state === 'ArrangingPayment' ? customer.pay() : customer.checkOut());
      return result.state === 'PaymentSettled' && result;
    }, 400_000);
  }

  it('charges as many buyers as there are units, and both systems agree after kill -9, refunds and the close', async () => {
    const variant = await vendure.addVariant(UNITS + ORDINARY_UNITS);
    const items = [{ sku: variant.sku, price: PRICE, stock: UNITS }];
    const sale = await flashsale.openSale({ currency: 'USD', items, limitPerBuyer: 1, latePaymentSeconds: 0 });
    const buyers = await atVendure.map(await signIn(vendure, BUYERS), async (customer) => ({
      customer,
      client: flashsale.withToken(await customer.call('{ flashsaleToken }')),
    }));
    // For a minute after a kill, flashsale lets nothing expire.
    const passTheStall = () => flashsale.moveClockTo(flashsale.inSeconds(sale, 65), { sale });
    const rush = async (crowd: typeof buyers) => {
      const replies = await Promise.all(
        crowd.map(({ client }) => client.post(`/v1/sales/${sale.id}/orders`, { sku: variant.sku })),
      );
      return crowd.flatMap(({ customer }, n) =>
        replies[n]!.status === 201 ? { customer, won: replies[n]!.body } : [],
      );
    };

    const first = await rush(buyers);
    expect(first).toHaveLength(UNITS);
    const walkers = first.slice(0, WALKERS);
    await atVendure.map(walkers, async ({ customer, won }) => {
      await customer.addWon(won);
      expect(await customer.arrangePayment()).toMatchObject({ state: 'ArrangingPayment' });
    });
    await passTheStall();
    for (const { won } of walkers) await flashsale.expire(won);
    const losers = buyers.filter(({ customer }) => !first.some((winner) => winner.customer === customer));
    const winners = first.slice(WALKERS);
    await until(async () => winners.push(...(await rush(losers))) >= UNITS);
    // Those who walked away come back too late.
    await atVendure.map(walkers, async ({ customer }) => {
      expect(await customer.pay()).toMatchObject({ errorCode: 'PAYMENT_DECLINED_ERROR' });
    });

    const checkouts = pLimit(UNITS / 2).map(winners, ({ customer, won }) => checkOutThroughOutages(customer, won));
    await until(() => vendure.charges(variant).length > 0, 120_000);
    await flashsale.instance(0).kill();
    // Vendure dies with a payment that it has committed and could not report.
    await until(async () => (await vendure.sql("SELECT id FROM $.flashsale_line WHERE state = 'charged'")).length > 0);
    await vendure.kill();
    await Promise.all([flashsale.instance(0).start(), vendure.start('again'), vendure.start('worker')]);
    const orders = await checkouts;
    await eventually(async () => expect(await flashsale.stock(sale)).toMatchObject({ sold: UNITS, reserved: 0 }));
    const charged = payersIn(vendure.charges(variant));
    expect(charged).toBe(UNITS);
    expect(await vendure.stock(variant)).toMatchObject({ free: ORDINARY_UNITS });

    const takeBack = async (order: any) => {
      const lines = [{ orderLineId: order.lines[0].id, quantity: 1 }];
      expect(await vendure.refund(order, { lines, amount: order.totalWithTax })).toMatchObject({ state: 'Settled' });
      await vendure.cancel(order);
      await vendure.untilReported(order);
    };
    await Promise.all(orders.slice(0, 2).map(takeBack));
    expect(await flashsale.stock(sale)).toMatchObject({ sold: UNITS - 2, available: 2 });
    expect(await vendure.stock(variant)).toMatchObject({ free: ORDINARY_UNITS });
    await bodyOf(flashsale.control(sale, 'end'));
    await passTheStall();
    await flashsale.untilSaleIs(sale, 'closed');
    await takeBack(orders[2]);

    const kept = UNITS - 3;
    const stock = { onHand: UNITS + ORDINARY_UNITS, free: ORDINARY_UNITS + 3 };
    await eventually(async () => expect(await vendure.stock(variant)).toEqual(stock));
    expect(await flashsale.stock(sale)).toMatchObject({ sold: kept });
    const statement = await flashsale.admin.list(`/v1/admin/statement?saleId=${sale.id}`);
    const references = (kind: string) =>
      statement.flatMap((row) => (row.kind === kind ? row.reference : [])).sort((a, b) => a.localeCompare(b));
    const codes = (some: any[]) => some.map(({ code }) => code).sort((a, b) => a.localeCompare(b));
    expect(references('payment')).toEqual(codes(orders));
    expect(references('refund')).toEqual(codes(orders.slice(0, 3)));
    const [{ goods, payments }] = await vendure.sql(
      `SELECT SUM(line.listPrice * line.quantity) AS goods, COUNT(*) AS payments FROM $.order_line line
       JOIN $.payment USING (orderId) WHERE line.productVariantId = ? AND payment.state = 'Settled'`,
      [variant.id],
    );
    expect([Number(goods), payments]).toEqual([kept * PRICE, UNITS]);
    expect(statement.reduce((total, { amount }) => total + amount, 0)).toBe(kept * PRICE);
    expect(await flashsale.audit(sale)).toMatchObject({ ok: true });
    tell(`With flashsale, Vendure charged ${charged}.`);
  });

  it('is needed: Vendure alone charges the same crowd for more than it has', async () => {
    await vendure.kill();
    await vendure.start('alone');
    const variant = await vendure.addVariant(UNITS);

    const outcomes = await atVendure.map(await signIn(vendure, BUYERS), async (customer) => {
      const cart = await customer.addItem(variant);
      return cart.errorCode ? cart : customer.checkOut();
    });

    const charged = payersIn(vendure.charges(variant));
    expect(outcomes.filter(({ state }) => state === 'PaymentSettled')).toHaveLength(charged);
    expect(charged).toBeGreaterThan(UNITS);
    tell(`Alone, Vendure charged ${charged}.`);
  });
}
