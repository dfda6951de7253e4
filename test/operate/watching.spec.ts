import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  tally,
  times,
  unique,
  until,
  untilTime,
  useSharedShop,
} from '../support/index.js';

const shop = useSharedShop();

const report = (sale: { id: string }, path: string) => shop.admin.get(`/v1/admin/sales/${sale.id}/${path}`);
const trend = async (sale: Resource, query: string) => (await bodyOf(report(sale, `trend?${query}`))).data;
const sum = (rows: any[], count: (row: any) => number | undefined) =>
  rows.reduce((total, row) => total + (count(row) ?? 0), 0);

/** A sale that made one order at each of these times. */
async function saleWithOrdersAt(...moments: string[]): Promise<Resource> {
  const sale = await shop.openSale();
  await shop.sql('INSERT INTO sale_seconds (sale_id, second, created, paid, expired, revenue) VALUES ?', [
    moments.map((time) => [sale.id, Date.parse(time) / 1000, 1, 0, 0, 0]),
  ]);
  return sale;
}

const createdByStart = (rows: any[]) => rows.map(({ start, created }) => [start, created]);

describe('watching a sale', () => {
  it.concurrent('counts orders, payments, expiries and revenue in the trend, with zeros between', async () => {
    const sale = await shop.openSale({ price: 1990, limitPerBuyer: null, startsAt: inSeconds(-180) });
    const [paid, lapsing] = await Promise.all([shop.buy(sale, 'alice', { quantity: 2 }), shop.buy(sale, 'bob')]);
    await bodyOf(shop.refund(await bodyOf(shop.pay(paid))));
    await shop.expire(lapsing);
    await shop.untilPersisted(sale);

    for (const query of ['', 'interval=second', 'interval=day&timeZone=America/New_York']) {
      const rows = await trend(sale, query);
      const totals = ['created', 'paid', 'expired', 'revenue', 'refunded'].map((field) =>
        sum(rows, (row) => row[field]),
      );
      expect(totals).toEqual([2, 1, 1, 3980, 3980]);
    }
    const firstMinute = `${sale.startsAt.slice(0, 16)}:00.000Z`;
    expect((await trend(sale, ''))[0]).toEqual({
      start: firstMinute,
      created: 0,
      paid: 0,
      expired: 0,
      revenue: 0,
      refunded: 0,
    });
  });

  it.concurrent("gives one order's events and its payments', a page at a time", async () => {
    const sale = await shop.openSale();
    const [order, other] = await times(2, () => shop.buy(sale));
    await bodyOf(shop.admin.patch(`/v1/admin/orders/${other!.id}`, { metadata: { swapFor: order!.id } }));
    await bodyOf(shop.admin.patch(`/v1/admin/orders/${order!.id}`, { expiresAt: inSeconds(5000) }));
    await bodyOf(shop.pay(order!, { amount: 1 }));
    await bodyOf(shop.pay(order!));
    const types = async (query: string) => (await shop.admin.list(`/v1/admin/events?${query}`)).map(({ type }) => type);

    const all = ['order.created', 'order.updated', 'payment.refund_due', 'order.paid'];
    expect(await types(`orderId=${order!.id}&limit=1`)).toEqual(all);
    expect(await types(`orderId=${order!.id}&type=order.paid`)).toEqual(['order.paid']);
    expect(await types(`orderId=${order!.id}&saleId=another`)).toEqual([]);
    expect(await types('orderId=1')).toEqual([]);
  });

  it.concurrent('counts each part of a refund when it was made, and no money of another currency', async () => {
    const sale = await shop.openSale({ price: 1000 });
    const order = await shop.buy(sale);
    const payment = await bodyOf(shop.pay(order));
    await bodyOf(shop.refund(await bodyOf(shop.pay(order, { currency: 'USD' }))));
    await bodyOf(shop.refund(payment, { refundedAmount: 300 }));
    expect(await bodyOf(report(sale, 'totals'))).toMatchObject({ revenue: 1000, refunded: 300 });
    const nextSecond = `${inSeconds(1).slice(0, 19)}Z`;
    await untilTime(nextSecond);
    await bodyOf(shop.refund(payment));

    const refunds = async (query: string) => (await trend(sale, query)).map(({ refunded }) => refunded).filter(Boolean);
    expect(await refunds('interval=second')).toEqual([300, 700]);
    expect(await refunds(`interval=day&from=${nextSecond}`)).toEqual([700]);
    expect(await refunds(`interval=second&to=${nextSecond}`)).toEqual([300]);
  });

  it.concurrent('totals orders by what they are now', async () => {
    const sale = await shop.openSale({ price: 1000 });
    const [paidLate, cancelled, refunded] = await times(4, () => shop.buy(sale));
    await Promise.all([shop.expire(paidLate!), shop.expire(cancelled!)]);
    await bodyOf(shop.pay(paidLate!));
    await bodyOf(shop.admin.post(`/v1/admin/orders/${cancelled!.id}/cancel`));
    await bodyOf(shop.refund(await bodyOf(shop.pay(refunded!))));

    expect(await bodyOf(report(sale, 'totals'))).toEqual({
      orders: { pending_payment: 1, paid: 1, cancelled: 1, expired: 0, refunded: 1 },
      revenue: 2000,
      refunded: 1000,
    });
  });

  it.concurrent('cuts days at midnight in Shanghai', async () => {
    const sale = await saleWithOrdersAt('2025-11-10T15:59:59Z', '2025-11-10T16:00:00Z', '2025-11-12T16:00:00Z');
    const query = 'interval=day&timeZone=Asia/Shanghai&from=2025-11-10T00:00:00Z&to=2025-11-13T16:00:00Z';

    const rows = await trend(sale, query);

    expect(createdByStart(rows)).toEqual([
      ['2025-11-09T16:00:00.000Z', 1],
      ['2025-11-10T16:00:00.000Z', 1],
      ['2025-11-11T16:00:00.000Z', 0],
      ['2025-11-12T16:00:00.000Z', 1],
    ]);
    expect(await shop.admin.list(`/v1/admin/sales/${sale.id}/trend?${query}&limit=3`)).toEqual(rows);
  });

  it.concurrent('follows the change to summer time, and counts only between from and to', async () => {
    const sale = await saleWithOrdersAt(
      '2025-03-29T11:59:59Z',
      '2025-03-29T12:00:00Z',
      '2025-03-30T21:59:59Z',
      '2025-03-30T22:00:00Z',
      '2025-03-31T12:00:00Z',
    );
    const rows = await trend(
      sale,
      'interval=day&timeZone=Europe/Berlin&from=2025-03-29T12:00:00Z&to=2025-03-31T12:00:00Z',
    );
    expect(createdByStart(rows)).toEqual([
      ['2025-03-28T23:00:00.000Z', 1],
      ['2025-03-29T23:00:00.000Z', 1],
      ['2025-03-30T22:00:00.000Z', 1],
    ]);
  });

  it.concurrent('gives 10,000 periods and no more, and names what is wrong with a query', async () => {
    const sale = await shop.openSale({ startsAt: inSeconds(600) });
    const seconds = 'interval=second&from=2025-01-01T00:00:00Z&to=2025-01-01T02:46:';

    expect(await trend(sale, '')).toEqual([]);
    expect(await trend(sale, `${seconds}40Z`)).toHaveLength(10_000);
    expect(await invalidFields(report(sale, `trend?${seconds}41Z`))).toEqual(['interval']);
    expect(await invalidFields(report(sale, 'trend?timeZone=Mars/Olympus'))).toEqual(['timeZone']);
    expect(await invalidFields(report(sale, 'activity?seconds=901'))).toEqual(['seconds']);
    for (const path of ['trend', 'activity', 'totals', 'summary'])
      expect(outcomeOf(await report({ id: 'none' }, path))).toBe('not_found');
  });

  it.concurrent('sums the refusals of all instances by second, also among requests for made-up sales', async () => {
    const sale = await shop.openSale({ stock: 3 });
    const replies = await times(40, (n) => shop.tryBuy(sale, `buyer-${n}`, { on: shop.instance(n) }));
    expect(tally(replies)).toEqual({ 201: 3, sold_out: 37 });
    await untilTime(inSeconds(1.1));
    await times(120, () => shop.anonymous.post(`/v1/sales/${unique('made-up')}/orders`));
    await shop.tryBuy(sale, replies.find(({ status }) => status === 201)!.body.buyerId);

    const rows = await until(async () => {
      const { data } = await bodyOf(report(sale, 'activity?seconds=60'));
      const counts = ['sold_out', 'limit_reached'].map((code) => sum(data, ({ refusals }) => refusals[code]));
      expect([sum(data, ({ created }) => created), ...counts]).toEqual([3, 37, 1]);
      return data;
    });

    const firstMs = Date.parse(rows[0].start);
    expect(rows.map(({ start }: any) => Date.parse(start) - firstMs)).toEqual(
      Array.from({ length: 60 }, (_, at) => at * 1000),
    );
    expect(await shop.sql("SELECT * FROM sale_refusals WHERE sale_id LIKE 'made-up%'")).toEqual([]);
    expect(await shop.sql("SELECT * FROM sale_demand WHERE sale_id LIKE 'made-up%'")).toEqual([]);
  });
});

describe("a sale's summary", () => {
  const summaryOf = (sale: Resource) => bodyOf(report(sale, 'summary'));
  const untilSummaryIs = (sale: Resource, expected: object) =>
    eventually(async () => expect(await summaryOf(sale)).toEqual(expected));

  it.concurrent(
    'counts each buyer once on all instances, through a rebuild and the close, until they are erased',
    async () => {
      const items = [
        { sku: 'A', price: 100, stock: 2 },
        { sku: 'B', price: 100, stock: 5 },
      ];
      const sale = await shop.openSale({ items, latePaymentSeconds: 0 });
      const script = unique('script');
      const [lapsing, last] = [await shop.buy(sale, 'alice'), await shop.buy(sale, 'bob', { on: shop.instance(1) })];
      await bodyOf(shop.pay(last));
      await times(6, (n) => shop.tryBuy(sale, script, { on: shop.instance(n) }));
      await times(4, (n) => shop.tryBuy(sale, n < 2 ? 'carol' : 'dave', { on: shop.instance(n) }));
      await shop.tryBuy(sale, 'dave', { sku: 'MADE-UP' });
      await bodyOf(shop.cancel(lapsing));
      const summary = {
        buyers: 5,
        winners: 2,
        turnedAway: 3,
        lapsedWinners: 1,
        refusals: [
          { code: 'sold_out', requests: 10, buyers: 3 },
          { code: 'not_found', requests: 1, buyers: 1 },
        ],
        items: [
          { sku: 'A', wantedBy: 5, soldOutAt: last.createdAt },
          { sku: 'B', wantedBy: 0, soldOutAt: null },
        ],
        busiest: [
          { buyerId: script, requests: 6 },
          { buyerId: 'dave', requests: 3 },
          { buyerId: 'carol', requests: 2 },
          { buyerId: expect.stringMatching(/^(alice|bob)$/), requests: 1 },
          { buyerId: expect.stringMatching(/^(alice|bob)$/), requests: 1 },
        ],
      };
      await untilSummaryIs(sale, summary);

      await shop.rebuild(sale);
      await shop.control(sale, 'end');
      await shop.untilSaleIs(sale, 'closed');
      await bodyOf(shop.erase(script));

      await untilSummaryIs(sale, { ...summary, busiest: summary.busiest.slice(1) });
    },
  );

  it.concurrent('counts those who ask for an entry or a ticket', async () => {
    const drawing = await shop.openSale({ line: 'draw', startsAt: inSeconds(600) });
    const waiting = await shop.openSale({ room: { admitPerSecond: 1 } });

    await bodyOf(shop.buyer('erin').post(`/v1/sales/${drawing.id}/entry`, { sku: drawing.items[0].sku }));
    await bodyOf(shop.buyer('erin').post(`/v1/sales/${waiting.id}/room/tickets`, {}));

    const came = { buyers: 1, turnedAway: 1, refusals: [], busiest: [{ buyerId: 'erin', requests: 1 }] };
    await eventually(async () => {
      expect(await summaryOf(drawing)).toMatchObject({ ...came, items: [{ wantedBy: 1 }] });
      expect(await summaryOf(waiting)).toMatchObject({ ...came, items: [{ wantedBy: 0 }] });
    });
  });

  it.concurrent('never names a buyer who was erased before their requests were stored', async () => {
    const [sale, buyerId] = [await shop.openSale({ stock: 0 }), unique('buyer')];
    await shop.tryBuy(sale, buyerId);

    await bodyOf(shop.erase(buyerId));

    await eventually(async () => expect(await summaryOf(sale)).toMatchObject({ buyers: 1, busiest: [] }));
  });
});
