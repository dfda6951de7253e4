import ExcelJS from 'exceljs';
import { RefundReports1798672900000 } from '../../migrations/1798672900000-refund-reports.js';
import { Database } from '../../src/database/database.js';
import { leaveTombstones } from '../../src/payments/tombstones.js';
import { bodyOf, eventually, outcomeOf, type Resource, times, unique, useShop } from '../support/index.js';
import { deliverTo, notify, PROVIDER_SETTINGS, PROVIDERS, stripe, tradeFor, wechat } from './providers.js';

const NEW_API_V3_KEY = 'n'.repeat(32);

const shop = useShop({
  env: {
    ...PROVIDER_SETTINGS,
    STRIPE_WEBHOOK_SECRET: 'whsec_new',
    STRIPE_WEBHOOK_SECRET_SECONDARY: PROVIDER_SETTINGS.STRIPE_WEBHOOK_SECRET,
    WECHAT_API_V3_KEY: NEW_API_V3_KEY,
    WECHAT_API_V3_KEY_SECONDARY: PROVIDER_SETTINGS.WECHAT_API_V3_KEY,
  },
});

const queryOf = (filters: Record<string, string>) => new URLSearchParams(filters).toString();

async function listed(filters: Record<string, string>): Promise<Resource[]> {
  return (await bodyOf(shop.admin.get(`/v1/admin/payments?${queryOf(filters)}`))).data;
}

async function exported(filters: Record<string, string>): Promise<Record<string, string>[]> {
  const text: string = await bodyOf(shop.admin.get(`/v1/admin/payments.csv?${queryOf(filters)}`));
  const [names, ...rows] = text
    .trim()
    .split('\r\n')
    .map((line) => line.split(','));
  return rows.map((row) => Object.fromEntries(names!.map((name, at) => [name, row[at]!])));
}

const payInSandbox = (order: Resource) => shop.buyer(order.buyerId).post(`/v1/orders/${order.id}/sandbox-payment`);

describe('settling', () => {
  it("gives one provider's money of a time in one file: all sales, unknown orders and refunds", async () => {
    const [yuan, yen] = [await shop.openSale({ price: 1990 }), await shop.openSale({ currency: 'JPY', price: 500 })];
    const [earlier, untouched] = (await times(2, async () => tradeFor(await shop.buy(yuan)))) as [any, any];
    await deliverTo(shop, [stripe.paid(earlier), stripe.paid(untouched)]);
    const from = new Date(Date.parse((await listed({ limit: '1' }))[0]!.createdAt) + 1).toISOString();
    const [today, unknown] = [tradeFor(await shop.buy(yen)), tradeFor({ id: 'gone', amount: 700, currency: 'USD' })];
    const other = wechat.paid(tradeFor(await shop.buy(yuan)));
    await deliverTo(shop, [stripe.paid(today), stripe.paid(unknown), other, stripe.refunded(earlier, 90)]);
    const filters = { provider: 'stripe', from, withRefunds: 'true' };

    expect(await exported(filters)).toMatchObject([
      { reference: earlier.reference, saleId: yuan.id, amount: '19.90', refundedAmount: '0.90' },
      { reference: today.reference, saleId: yen.id, amount: '500', status: 'applied' },
      { reference: unknown.reference, saleId: '', amount: '7.00', reason: 'unknown_order' },
    ]);
    expect(await exported({ provider: 'stripe', from })).toHaveLength(2);
    expect(await listed({ provider: 'stripe', to: from })).toHaveLength(2);
    const headers = { authorization: `Bearer ${shop.env.ADMIN_TOKEN}` };
    const file = await fetch(`${shop.url}/v1/admin/payments.xlsx?${queryOf(filters)}`, { headers });
    const book = await new ExcelJS.Workbook().xlsx.load(await file.arrayBuffer());
    expect(book.worksheets[0]!.rowCount).toBe(4);
  });

  it('exports every row of more than one page, once', async () => {
    const [order, provider] = [await shop.buy(await shop.openSale()), unique('bank')];
    const first = await bodyOf(shop.pay(order, { provider }));
    const rows = Array.from({ length: 1000 }, (_, n) => [n + 1, 1, 'refunded', 'x', provider, n, 1, 0, 'CNY', 1]);
    await shop.sql(
      'INSERT INTO payments (id, version, status, order_id, provider, reference, amount, adjustment, currency, created_at) VALUES ?',
      [rows],
    );

    expect((await exported({ provider })).map(({ id }) => id)).toEqual([...rows.map(([id]) => String(id)), first.id]);
  });

  it('filters by the reason that a payment shows, which a failed refund replaces', async () => {
    const sale = await shop.openSale();
    const [failed, due] = (await times(2, async () => tradeFor(await shop.buy(sale), { amount: 1 }))) as [any, any];
    const created = Math.floor(Date.now() / 1000);
    await deliverTo(shop, [
      stripe.paid(failed),
      stripe.paid(due),
      stripe.refunded(failed, 1, { created }),
      stripe.refundFailed(failed, 1, { created: created + 1 }),
    ]);

    expect(await listed({ saleId: sale.id, reason: 'refund_failed' })).toMatchObject([{ reference: failed.reference }]);
    expect(await exported({ saleId: sale.id, reason: 'amount_mismatch' })).toMatchObject([
      { reference: due.reference },
    ]);
    expect(outcomeOf(await shop.admin.get('/v1/admin/payments.csv?reason=none'))).toBe('invalid_request');
  });
});

describe('a change of secrets', () => {
  it('takes notifications under the secret and under its secondary, and under no other', async () => {
    const sale = await shop.openSale();
    const trade = async () => tradeFor(await shop.buy(sale));

    await deliverTo(shop, [
      stripe.paid(await trade()),
      wechat.paid(await trade()),
      wechat.paid(await trade(), {}, NEW_API_V3_KEY),
    ]);

    for (const forged of [
      stripe.paid(await trade(), { wrongKey: true }),
      wechat.paid(await trade(), {}, 'x'.repeat(32)),
    ])
      expect((await notify(shop, forged)).status).toBe(401);
    expect(await shop.stock(sale)).toMatchObject({ sold: 3, reserved: 2 });
  });
});

describe('a test sale', () => {
  it('takes sandbox payments outside the demo, and no other sale does', async () => {
    const [rehearsed, real] = [
      await shop.buy(await shop.openSale({ test: true })),
      await shop.buy(await shop.openSale()),
    ];

    expect(outcomeOf(await payInSandbox({ ...rehearsed, buyerId: 'another' }))).toBe('not_found');
    expect(await bodyOf(payInSandbox(rehearsed))).toMatchObject({ test: true, order: { status: 'paid' } });
    expect(outcomeOf(await payInSandbox(real))).toBe('not_found');
    expect(await shop.readOrder(real)).toMatchObject({ status: 'pending_payment', payments: [] });
  });

  it.each(['open', 'closed'])('lists only live money as usual while it is %s', async (state) => {
    const sale = await shop.openSale({ test: true, latePaymentSeconds: 0 });
    const orders = await times(3, () => shop.buy(sale));
    if (state === 'closed') {
      for (const order of orders) await shop.cancel(order);
      await shop.control(sale, 'end');
      await shop.untilSaleIs(sale, 'closed');
    }
    const live = tradeFor(orders[0]!);
    await deliverTo(shop, [stripe.paid(live), stripe.paid(tradeFor(orders[1]!), { testMode: true })]);
    await bodyOf(shop.pay(orders[2]!));

    for (const read of [listed, exported]) {
      const ordersIn = async (filters: Record<string, string>) =>
        (await read(filters)).flatMap(({ saleId, orderId }): string[] => (saleId === sale.id ? [orderId] : [])).sort();
      expect(await ordersIn({})).toEqual([live.orderId]);
      expect(await ordersIn({ test: 'true' })).toEqual([orders[1]!.id, orders[2]!.id].sort());
      expect(await ordersIn({ saleId: sale.id })).toHaveLength(3);
    }
  });
});

describe('the tombstone of a deleted payment', () => {
  async function deleteWithTombstone(provider: string, reference: string, nowMs: number): Promise<void> {
    const database = await Database.open(shop.env.DATABASE_URL!, 5000);
    await database
      .transaction(async (sql) => {
        await sql.execute('DELETE FROM payments WHERE reference = ?', [reference]);
        await leaveTombstones(sql, [{ provider, reference }], nowMs);
      })
      .finally(() => database.close());
  }

  async function tablesWith(reference: string): Promise<string[]> {
    const tables = ['payments', 'provider_payments', 'provider_refunds', 'refund_reports', 'payment_tombstones'];
    const rows = await Promise.all(
      tables.map((table) => shop.sql(`SELECT 1 FROM ${table} WHERE reference = ?`, [reference])),
    );
    return tables.filter((_, at) => rows[at].length > 0);
  }

  it.each(PROVIDERS)('makes late repeats from $name change nothing', async (provider) => {
    const trade = tradeFor({ id: '12345', amount: 700, currency: 'CNY' });
    const messages = [provider.paid(trade), provider.refunded(trade, 100)];
    await deliverTo(shop, messages);
    await deleteWithTombstone(provider.name, trade.reference, Date.now());

    await deliverTo(shop, messages);

    expect(await tablesWith(trade.reference)).toEqual(['payment_tombstones']);
  });

  it('goes after 400 days', async () => {
    for (const days of [399, 401]) await deleteWithTombstone('stripe', `pi_${days}`, Date.now() - days * 86_400_000);

    await shop.addInstance({ role: 'worker' });

    await eventually(async () => expect(await tablesWith('pi_401')).toEqual([]));
    expect(await tablesWith('pi_399')).toEqual(['payment_tombstones']);
  });
});

it.each([stripe, wechat])('lets a refund at $name fail of which an older release kept no report', async (provider) => {
  const trade = tradeFor(await shop.buy(await shop.openSale()));
  await deliverTo(shop, [provider.paid(trade)]);
  await bodyOf(shop.refund((await listed({ reference: trade.reference }))[0]!));
  await shop.sql('DELETE FROM refund_reports WHERE reference = ?', [trade.reference]);
  await shop.sql('CREATE TABLE stripe_reports LIKE refund_reports');
  const database = await Database.open(shop.env.DATABASE_URL!, 5000);

  await new RefundReports1798672900000().up(database.dataSource.createQueryRunner()).finally(() => database.close());

  await deliverTo(shop, [
    provider === stripe
      ? stripe.refundFailed(trade, trade.amount, { created: Math.floor(Date.now() / 1000) + 60 })
      : wechat.refunded(trade, trade.amount, { fields: { refund_status: 'ABNORMAL' } }),
  ]);
  expect(await listed({ reference: trade.reference })).toMatchObject([{ reason: 'refund_failed', refundedAmount: 0 }]);
});
