import { isRejectedData } from '../../src/database/mysql-errors.js';
import { ITEM } from '../../src/ledger/records/records.js';
import { saleEvents, stockMoves } from '../support/events.js';
import { bodyOf, eventually, outcomeOf, type Resource, tally, times, untilTime, useShop } from '../support/index.js';
import { retriedInOutage, sortedIds, storedIds, untilStoredAs, rejectOrdersOf } from './support.js';

const MAX_BACKLOG = 12;
const GRACE_SECONDS = 4;

const shop = useShop({
  ownMysql: true,
  env: { MAX_BACKLOG: String(MAX_BACKLOG), EXPIRY_GRACE_SECONDS: String(GRACE_SECONDS), ORDER_ACK: 'redis' },
});

const statusOf = async (order: Resource) =>
  (await bodyOf(shop.buyer(order.buyerId).get(`/v1/orders/${order.id}`))).status;

const forget = async (sale: Resource) => shop.deleteKeys(await shop.keys(sale));

/** All but edits, of which a restore keeps only the last. */
async function eventsOf(sale: Resource): Promise<string[]> {
  await shop.untilPersisted(sale);
  const events = await saleEvents(shop, sale);
  const lines: string[] = events.map(({ type, data }: Resource) => `${type} ${data.id} ${data.status}`);
  return lines.filter((line) => !line.startsWith('order.updated')).sort();
}

/** Copies every table. The result puts the copy back, as loading a dump does. */
async function takeDump(): Promise<() => Promise<void>> {
  const tables: string[] = (await shop.sql('SHOW TABLES')).flatMap(Object.values);
  const dump = `${shop.database}_dump`;
  await shop.sql(`DROP DATABASE IF EXISTS ${dump}`);
  await shop.sql(`CREATE DATABASE ${dump}`);
  for (const table of tables) {
    await shop.sql(`CREATE TABLE ${dump}.${table} LIKE ${table}`);
    await shop.sql(`INSERT INTO ${dump}.${table} SELECT * FROM ${table}`);
  }
  const swaps = tables.map((table) => `${table} TO ${dump}.newer_${table}, ${dump}.${table} TO ${table}`);
  return () => shop.sql(`RENAME TABLE ${swaps.join(', ')}`);
}

describe('one row that MySQL rejects', () => {
  it('holds up no other, is reported and retried, and keeps its unit through a rebuild', async () => {
    const sale = await shop.openSale({ stock: 5 });
    const accept = await rejectOrdersOf(shop, 'buyer-2');
    const orders = await times(5, (n) => shop.buy(sale, `buyer-${n}`, { key: 'k' }));
    const rejected = orders[2]!;

    await shop.untilPersisted(sale);
    expect(await storedIds(shop, sale)).toEqual(sortedIds(orders.filter((order) => order !== rejected)));
    const { ok, findings } = await shop.audit(sale);
    expect(ok).toBe(false);
    expect(findings).toContainEqual({ code: 'parked_change', detail: expect.stringContaining(rejected.id) });

    await forget(sale);
    expect((await retriedInOutage(() => shop.tryBuy(sale, 'buyer-2', { key: 'k' }))).body).toEqual(rejected);
    expect(outcomeOf(await shop.tryBuy(sale))).toBe('sold_out');

    await accept();
    await untilStoredAs(shop, rejected, 'pending_payment');
    await shop.expectBalanced(sale);
  });
});

describe("a flush's upsert", () => {
  const upsert = (...lines: string[]) => shop.sql(ITEM.upsertSql('no-such-sale', lines));

  it('empties a column that its lines leave empty, in all of them or in some', async () => {
    await upsert('a\t0\t"A"\t{"k":"a"}', 'b\t1\t"B"\t{"k":"b"}', 'c\t2\t"C"\t{"k":"c"}');

    await upsert('a\t0\t"A"\t');
    await upsert('b\t1\t"B"\t', 'c\t2\t"C"\t{"k":"it\'s"}');

    const rows = await shop.sql("SELECT metadata FROM sale_items WHERE sale_id = 'no-such-sale' ORDER BY sku");
    expect(rows).toEqual([{ metadata: null }, { metadata: null }, { metadata: '{"k":"it\'s"}' }]);
  });

  it.each([
    ['lacks a value that is required', 'd\t\t"D"\t'],
    ['has a value that no column takes', 'd\t3\t"D"\t\tmore'],
  ])('is rejected for its data, and so parked, if a line %s', async (_, line) => {
    expect(await upsert(line).catch(isRejectedData)).toBe(true);
  });
});

describe('a MySQL that is restored from an older dump', () => {
  it('gets back from Redis the orders and payments of an open sale', async () => {
    const sale = await shop.openSale({ stock: 6 });
    const before = await times(2, () => shop.buy(sale));
    await shop.untilPersisted(sale);
    const restore = await takeDump();
    const after = await times(3, () => shop.buy(sale));
    const payment = await bodyOf(shop.pay(before[0]!));
    await shop.untilPersisted(sale);

    await restore();

    const last = await bodyOf(retriedInOutage(() => shop.tryBuy(sale, 'alice', { key: 'k' })));
    await eventually(async () => expect(await storedIds(shop, sale)).toEqual(sortedIds([...before, ...after, last])));
    expect(await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}`)).toMatchObject([{ id: payment.id }]);
    expect(outcomeOf(await retriedInOutage(() => shop.tryBuy(sale)))).toBe('sold_out');
    await eventually(() => shop.expectBalanced(sale));
  });

  it('makes the lost events again, once each, and the totals with them', async () => {
    const sale = await shop.openSale();
    const early = await shop.buy(sale);
    await shop.untilPersisted(sale);
    const restore = await takeDump();
    await bodyOf(shop.refund(await bodyOf(shop.pay(early))));
    const [late, cancelled, unflushed] = await times(3, () => shop.buy(sale));
    await shop.expire(late!);
    await bodyOf(shop.pay(late!));
    await bodyOf(shop.cancel(cancelled!));
    await bodyOf(shop.refund(await bodyOf(shop.pay(cancelled!))));
    const before = await eventsOf(sale);
    const statement = () => shop.admin.list(`/v1/admin/statement?saleId=${sale.id}`);
    const rows = await statement();

    await restore();
    await retriedInOutage(() => shop.cancel(unflushed!));

    const expected = [...before, `order.cancelled ${unflushed!.id} cancelled`].sort();
    await eventually(async () => expect(await eventsOf(sale)).toEqual(expected));
    expect(rows).toHaveLength(5);
    expect(await statement()).toEqual(rows);
    const totals = 'SELECT SUM(created) AS created, SUM(paid) AS paid FROM sale_seconds WHERE sale_id = ?';
    expect(await shop.sql(totals, [sale.id])).toEqual([{ created: '4', paid: '2' }]);
  });

  it("makes the lost moves of stock again, so that the store's count is right", async () => {
    const sale = await shop.openSale({ items: ['A', 'B', 'C'].map((sku) => ({ sku, price: 100, stock: 5 })) });
    const itemPath = (sku: string) => `/v1/admin/sales/${sale.id}/items/${sku}`;
    await bodyOf(shop.adjustStock(sale, 1, { reason: 'kept' }));
    const restore = await takeDump();
    await bodyOf(shop.adjustStock(sale, 2, { reason: 'lost' }));
    for (const sku of ['B', 'D']) await bodyOf(shop.admin.put(itemPath(sku), { price: 100, stock: 9 }));
    await bodyOf(shop.admin.delete(itemPath('C')));
    const before = await stockMoves(shop, sale);

    await restore();
    await bodyOf(retriedInOutage(() => shop.adjustStock(sale, 3, { key: 'k', reason: 'later' })));

    const expected = [...before, 'adjusted A 3 later'].sort();
    await eventually(async () => expect((await stockMoves(shop, sale)).sort()).toEqual(expected));
    await eventually(() => shop.expectBalanced(sale));
  });

  it('sells nothing of a sale that the dump lacks, which the audit names and `recover` brings back', async () => {
    const restore = await takeDump();
    const sale = await shop.openSale({ stock: 3 });
    const orders = await times(2, () => shop.buy(sale));
    const payment = await bodyOf(shop.pay(orders[0]!));
    const events = await eventsOf(sale);

    await shop.instance(0).stop();
    await restore();
    await shop.instance(0).start();

    // A process takes Redis's word for a sale while MySQL is slow to answer, as it can be just after a start.
    await eventually(async () =>
      expect(outcomeOf(await shop.admin.get(`/v1/admin/sales/${sale.id}`))).toBe('not_found'),
    );
    expect(outcomeOf(await shop.tryBuy(sale))).toBe('not_found');
    const report = {
      saleId: sale.id,
      ok: false,
      findings: [{ code: 'missing_sale', detail: expect.stringContaining('2 orders') }],
    };
    expect(await shop.audit(sale)).toEqual(report);
    const audit = await shop.cli(['audit', '--json']);
    expect([audit.code, JSON.parse(audit.stdout).sales]).toEqual([1, expect.arrayContaining([report])]);

    expect(await shop.cli(['recover', sale.id])).toMatchObject({ code: 0 });
    expect(await storedIds(shop, sale)).toEqual(sortedIds(orders));
    expect(await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}`)).toMatchObject([{ id: payment.id }]);
    expect(await eventsOf(sale)).toEqual(events);
    expect(tally(await times(2, () => retriedInOutage(() => shop.tryBuy(sale))))).toEqual({ 201: 1, sold_out: 1 });
    await shop.expectBalanced(sale);
    expect(await shop.cli(['recover', sale.id])).toMatchObject({ code: 1, stderr: expect.stringContaining('no sale') });
  });
});

describe('while MySQL is down', () => {
  let crowded: Resource;
  let hurried: Resource;
  let overdue: Resource;
  let abandoned: Resource;
  const orders: Resource[] = [];

  beforeAll(async () => {
    [crowded, hurried] = await Promise.all([shop.openSale({ stock: 100 }), shop.openSale({ paymentWindowSeconds: 3 })]);
    [overdue, abandoned] = await Promise.all([shop.buy(hurried), shop.buy(hurried)]);
    await shop.mysqlServer.kill();
  });

  it('purchases go on up to MAX_BACKLOG, and a cancel or a repeat beyond it', async () => {
    const replies = await times(20, (n) => shop.tryBuy(crowded, `buyer-${n}`, { key: 'k' }));
    orders.push(...replies.filter(({ status }) => status === 201).map(({ body }) => body));

    expect(tally(replies)).toEqual({ 201: MAX_BACKLOG, unavailable: 20 - MAX_BACKLOG });
    expect((await shop.cancel(orders[0]!)).body).toMatchObject({ status: 'cancelled' });
    expect(await shop.buy(crowded, orders[1]!.buyerId, { key: 'k' })).toEqual(orders[1]);
    expect(outcomeOf(await shop.anonymous.get('/readyz'))).toBe(200);
  });

  it('a payment is not acknowledged, and its order waits past its deadline', async () => {
    expect(outcomeOf(await shop.pay(overdue, { reference: 'r' }))).toBe('unavailable');
    await untilTime(overdue.expiresAt, 1500);
    expect(await statusOf(overdue)).toBe('pending_payment');
  });

  describe('and once it is back', () => {
    beforeAll(() => shop.mysqlServer.start());

    it('the payment is sent again and pays, and orders that nobody pays expire after the grace', async () => {
      expect((await retriedInOutage(() => shop.pay(overdue, { reference: 'r' }))).body).toMatchObject({
        status: 'applied',
        // Version 3 would mean that it had expired first.
        order: { status: 'paid', version: 2 },
      });

      await untilStoredAs(shop, abandoned, 'expired');
      const backAtMs = shop.instance(0).logs.findLast(({ msg }) => msg === 'MySQL is back').time;
      const expiredAtMs = Date.parse((await shop.readOrder(abandoned)).updatedAt);
      // The line is logged a moment after the grace begins.
      expect(expiredAtMs - backAtMs).toBeGreaterThan(GRACE_SECONDS * 1000 - 500);
      await shop.expectBalanced(hurried);
    });

    it('the backlog drains by itself, and purchases resume', async () => {
      await eventually(async () => expect(await storedIds(shop, crowded)).toEqual(sortedIds(orders)));
      expect(outcomeOf(await retriedInOutage(() => shop.tryBuy(crowded)))).toBe(201);
      await shop.expectBalanced(crowded);
    });
  });
});
