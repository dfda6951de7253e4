import ExcelJS from 'exceljs';
import { Statement1798750100000 } from '../../migrations/1798750000000-statement.js';
import { Database } from '../../src/database/database.js';
import { close } from '../erase/search.js';
import { bodyOf, outcomeOf, type Resource, times, unique, useShop } from '../support/index.js';
import { deliverTo, PROVIDER_SETTINGS, stripe, type Trade, tradeFor, type Twist } from './providers.js';

const shop = useShop({ env: PROVIDER_SETTINGS });

const DAY_SECONDS = 86_400;

const openSale = (fields = {}) => shop.openSale({ price: 3000, latePaymentSeconds: 0, ...fields });
const statement = (query: string): Promise<Resource[]> => shop.admin.list(`/v1/admin/statement?${query}`);
const rowsOf = async (sale: Resource) =>
  (await statement(`saleId=${sale.id}`)).map(({ kind, amount }) => `${kind} ${amount}`);
const paymentsOf = (sale: Resource, query = '') => shop.admin.list(`/v1/admin/payments?saleId=${sale.id}${query}`);
const dispute = ({ id }: Resource, body: object) => shop.admin.put(`/v1/admin/payments/${id}/dispute`, body);
const expectSound = async (sale: Resource) => expect((await shop.audit(sale)).findings).toEqual([]);

async function moneyEventsOf(sale: Resource): Promise<string[]> {
  const { data } = await bodyOf(shop.admin.get(`/v1/admin/events?saleId=${sale.id}`));
  return data.map(({ type }: Resource) => type).filter((type: string) => type.startsWith('payment.'));
}

function disputed({ reference, amount, currency }: Trade, status: string, twist?: Twist) {
  const type = { needs_response: 'created', won: 'closed', lost: 'closed' }[status] ?? 'updated';
  const object = { id: `dp_${reference}`, object: 'dispute', payment_intent: reference, status, amount };
  return stripe.event(`charge.dispute.${type}`, { ...object, currency: currency.toLowerCase() }, twist);
}

describe("Stripe's dispute", () => {
  it.each([
    ['paid needs_response under_review lost', 'lost'],
    ['paid lost needs_response', 'lost'],
    ['needs_response paid paid', 'open'],
    ['paid needs_response won needs_response', 'won'],
    ['won needs_response paid', 'won'],
    ['paid won lost', 'won'],
  ])('that comes as %s is %s, and leaves the order paid', async (steps, status) => {
    const sale = await openSale();
    const order = await shop.buy(sale);
    const trade = tradeFor(order);

    await deliverTo(
      shop,
      steps.split(' ').map((step) => (step === 'paid' ? stripe.paid(trade) : disputed(trade, step))),
    );

    const payment = { status: 'applied', dispute: { status, amount: 3000 }, dueAmount: 0 };
    expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', payments: [payment] });
    const reversal = status === 'won' ? ['chargeback_reversed 3000'] : [];
    expect(await rowsOf(sale)).toEqual(['payment 3000', 'chargeback -3000', ...reversal]);
  });

  it('changes nothing if it is an inquiry, or from the test mode', async () => {
    const sale = await openSale();
    const trade = tradeFor(await shop.buy(sale));

    await deliverTo(shop, [
      stripe.paid(trade),
      disputed(trade, 'warning_needs_response'),
      disputed(trade, 'lost', { testMode: true }),
    ]);

    expect(await paymentsOf(sale)).toMatchObject([{ dispute: null }]);
  });

  it('leaves nothing due when a refund fails because of it, until it is won', async () => {
    const sale = await openSale();
    const trade = tradeFor(await shop.buy(sale));
    const failure = stripe.refundFailed(trade, 3000, { created: Math.floor(Date.now() / 1000) + 60 });

    await deliverTo(shop, [stripe.paid(trade), stripe.refunded(trade), disputed(trade, 'needs_response'), failure]);

    expect(await paymentsOf(sale, '&status=refund_due')).toEqual([]);
    expect(await paymentsOf(sale, '&status=refunded')).toMatchObject([
      { status: 'refunded', refundedAmount: 0, dueAmount: 0 },
    ]);
    expect(await moneyEventsOf(sale)).toEqual(['payment.refunded', 'payment.dispute_updated', 'payment.refund_failed']);

    await deliverTo(shop, [disputed(trade, 'won')]);

    expect(await paymentsOf(sale, '&status=refund_due')).toMatchObject([{ status: 'refund_due', dueAmount: 3000 }]);
    expect((await moneyEventsOf(sale)).slice(3)).toEqual(['payment.dispute_updated', 'payment.refund_due']);
    expect(await rowsOf(sale)).toEqual([
      'payment 3000',
      'refund -3000',
      'chargeback -3000',
      'refund_failed 3000',
      'chargeback_reversed 3000',
    ]);
    await expectSound(sale);
  });

  it('is recorded for money of an unknown order', async () => {
    const trade = tradeFor({ id: 'gone', amount: 700, currency: 'USD' });

    await deliverTo(shop, [disputed(trade, 'lost'), stripe.paid(trade)]);

    const rows = (await statement('provider=stripe')).filter(({ reference }) => reference === trade.reference);
    expect(rows).toMatchObject([700, -700].map((amount) => ({ amount, orderId: 'gone', saleId: null })));
  });

  it('counts once beside refunds, when many come together for an open and a closed sale', async () => {
    const sales = await times(2, () => openSale());
    const trades = await times(16, async (n) => tradeFor(await shop.buy(sales[n % 2]!)));
    await Promise.all(trades.map((trade) => deliverTo(shop, [stripe.paid(trade)])));
    await close(shop, sales[0]!);

    const messages = trades.flatMap((trade) => [
      disputed(trade, 'needs_response'),
      stripe.refunded(trade, 1000),
      disputed(trade, 'lost'),
    ]);
    await Promise.all(messages.map((message) => deliverTo(shop, [message])));

    for (const sale of sales) {
      const payment = { refundedAmount: 1000, dispute: { status: 'lost', amount: 3000 } };
      expect(await paymentsOf(sale)).toMatchObject(Array(8).fill(payment));
      expect(await rowsOf(sale)).toHaveLength(8 * 3);
      await expectSound(sale);
    }
  });
});

describe("the shop's record of a dispute", () => {
  it.each(['rebuilt', 'closed'])('lowers what is due, once, in a sale that is %s', async (state) => {
    const sale = await openSale();
    const order = await shop.buy(sale);
    await bodyOf(shop.pay(order));
    const twice = await bodyOf(shop.pay(order));
    await bodyOf(shop.refund(twice, { refundedAmount: 500 }));
    const opened = await bodyOf(dispute(twice, { status: 'open', amount: 1000 }));
    const before = await statement(`saleId=${sale.id}`);
    await (state === 'closed' ? close(shop, sale) : shop.rebuild(sale));

    const repeat = await dispute(twice, { status: 'open' });
    const won = await bodyOf(dispute(twice, { status: 'won' }));

    expect(opened).toMatchObject({ status: 'refund_due', dueAmount: 1500 });
    expect(repeat.headers['idempotent-replayed']).toBe('true');
    expect(won).toMatchObject({ dispute: { status: 'won', amount: 1000 }, dueAmount: 2500 });
    expect(await statement(`saleId=${sale.id}`)).toEqual([
      ...before,
      expect.objectContaining({ kind: 'chargeback_reversed', amount: 1000 }),
    ]);
    await expectSound(sale);
  });

  it('is refused above the payment, in an unknown status, and for no payment', async () => {
    const payment = await bodyOf(shop.pay(await shop.buy(await openSale())));

    expect(outcomeOf(await dispute(payment, { status: 'open', amount: 3001 }))).toBe('invalid_request');
    expect(outcomeOf(await dispute(payment, { status: 'closed' }))).toBe('invalid_request');
    expect(outcomeOf(await dispute({ id: '1' }, { status: 'open' }))).toBe('not_found');
  });
});

describe('the statement', () => {
  it("gives each day its own refund, leaves the day before as it was, and takes a provider's name in any case", async () => {
    const sale = await openSale({ currency: 'USD', endsAt: new Date(Date.now() + 3000 * DAY_SECONDS).toISOString() });
    const provider = unique('bank');
    const payment = await bodyOf(shop.pay(await shop.buy(sale), { provider: provider.toUpperCase() }));
    await bodyOf(shop.pay(await shop.buy(sale), { provider }));
    await bodyOf(shop.pay(await shop.buy(sale), { provider: 'other' }));
    await bodyOf(shop.refund(payment, { refundedAmount: 1000 }));
    const midnight = shop.inSeconds(sale, DAY_SECONDS);
    const fileOf = (period: string): Promise<string> =>
      bodyOf(shop.admin.get(`/v1/admin/statement.csv?provider=${provider}&${period}=${midnight}`));
    const amountsIn = (file: string) =>
      file
        .trim()
        .split('\r\n')
        .map((line) => line.split(',')[3]);
    const firstDay = await fileOf('to');

    await shop.moveClockTo(midnight, { plusSeconds: 60, sale });
    await bodyOf(shop.refund(payment, { refundedAmount: 1800 }));

    expect(amountsIn(firstDay)).toEqual(['amount', '30.00', '30.00', '-10.00']);
    expect(await fileOf('to')).toBe(firstDay);
    expect(amountsIn(await fileOf('from'))).toEqual(['amount', '-8.00']);
    const headers = { authorization: `Bearer ${shop.env.ADMIN_TOKEN}` };
    const file = await fetch(`${shop.url}/v1/admin/statement.xlsx?provider=${provider}&from=${midnight}`, { headers });
    const book = await new ExcelJS.Workbook().xlsx.load(await file.arrayBuffer());
    expect(book.worksheets[0]!.getCell('D2').value).toBe(-8);
  });

  it('has each row on one page, also those of one millisecond', async () => {
    const sale = await openSale();
    const payments = await times(3, async () => bodyOf(shop.pay(await shop.buy(sale))));
    for (const payment of payments) await bodyOf(dispute(payment, { status: 'won' }));

    const whole = await statement(`saleId=${sale.id}`);

    expect(new Set(whole.map(({ id }) => id)).size).toBe(9);
    expect(await statement(`saleId=${sale.id}&limit=1`)).toEqual(whole);
  });

  it('shows test money only when it is asked for', async () => {
    const provider = unique('bank');
    const payment = await bodyOf(shop.pay(await shop.buy(await openSale({ test: true })), { provider }));
    await bodyOf(shop.refund(payment));

    expect(await statement(`provider=${provider}`)).toEqual([]);
    expect(await statement(`provider=${provider}&test=true`)).toMatchObject([{ amount: 3000 }, { amount: -3000 }]);
  });

  it('is held against the payments by the audit, and takes an older refund from its migration', async () => {
    const sale = await openSale();
    const payment = await bodyOf(shop.pay(await shop.buy(sale)));
    await bodyOf(shop.refund(payment, { refundedAmount: 1000 }));
    await close(shop, sale);
    await shop.sql('UPDATE payments SET movements = NULL WHERE sale_id = ?', [sale.id]);
    await shop.sql('DELETE FROM payment_movements WHERE payment_id = ?', [BigInt(payment.id)]);
    expect((await shop.audit(sale)).findings).toMatchObject([{ code: 'statement_mismatch' }]);
    const database = await Database.open(shop.env.DATABASE_URL!, 5000);

    await new Statement1798750100000().up(database.dataSource.createQueryRunner()).finally(() => database.close());
    const migrated = await statement(`saleId=${sale.id}`);
    await bodyOf(shop.refund(payment));

    expect(await statement(`saleId=${sale.id}`)).toEqual([...migrated, expect.objectContaining({ amount: -2000 })]);
    await expectSound(sale);
  });
});
