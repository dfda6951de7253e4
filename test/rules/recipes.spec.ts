import { readFileSync } from 'node:fs';
import { deliverTo, tradeFor, wechat } from '../integrate/providers.js';
import { bodyOf, outcomeOf, type Reply, type Resource, tally, times, until, useSharedShop } from '../support/index.js';

const shop = useSharedShop();

const BODIES = [...readFileSync('docs/recipes.md', 'utf8').matchAll(/```json\n(.*?)```/gs)].map(([, body]) => body!);

/** Opens the sale as the docs give it, with all its times moved so that it began so many minutes ago. */
function openRecipe(id: string, minutesAgo: number, change = (body: any) => body): Promise<Resource> {
  const text = BODIES.find((body) => JSON.parse(body).id === id)!;
  const shiftMs = Date.now() - minutesAgo * 60_000 - Date.parse(JSON.parse(text).startsAt);
  const body = JSON.parse(text, (name, value) =>
    name.endsWith('At') ? new Date(Date.parse(value) + shiftMs).toISOString() : value,
  );
  return bodyOf(shop.admin.post('/v1/admin/sales', change(body)));
}

it("a sneaker drop gives a member's 36 requests at once three pairs, while others still wait", async () => {
  const inTwelveSizes = (item: any) =>
    Array.from({ length: 6 }, (_, n) => ({
      ...item,
      sku: item.sku.replace(/\d+/, (size: string) => Number(size) + 2 * n - 4),
    }));
  const sale = await openRecipe('sneaker-drop', 1, (body) => ({ ...body, items: body.items.flatMap(inTwelveSizes) }));

  const replies = await times(36, (n) =>
    shop.tryBuy(sale, 'member', {
      sku: sale.items[n].sku,
      claims: { tier: 'member' },
      key: `k-${n}`,
      on: shop.instance(n),
    }),
  );

  expect(tally(replies)).toEqual({ 201: 3, limit_reached: 33 });
  const won = replies.filter(({ status }) => status === 201).map(({ body }) => String(body.sku.split('-')[0]));
  expect(won.sort()).toEqual(['COURT', 'RUNNER', 'TRAIL']);
  const tenMinutesIn = new Date(Date.parse(sale.startsAt) + 600_000).toISOString();
  expect((await shop.tryBuy(sale, 'guest')).body).toMatchObject({ code: 'not_started', startsAt: tenMinutesIn });
  await shop.expectBalanced(sale);
});

it('a Double 11 evening sells a phone and a case for one payment, takes the case back, and keeps one limit', async () => {
  const sale = await openRecipe('double-11', 1);
  const shown = await bodyOf(shop.anonymous.get(`/v1/sales/${sale.id}`));
  expect(shown.items.map(({ status }: any) => status)).toEqual(['live', 'live', 'scheduled', 'scheduled']);
  await bodyOf(shop.adjustStock(sale, -99, { sku: 'CASE' }));

  const cart = await shop.buyCart(sale, 'alice', { PHONE: 1, CASE: 1 }, { on: shop.instance(1) });
  await bodyOf(shop.admin.patch(`/v1/admin/orders/${cart.id}`, { checkoutAdjustment: 800 }));
  await deliverTo(shop, [wechat.paid(tradeFor(cart, { amount: 103600 }))], { on: shop.instance(1) });

  const [phone, phoneCase] = cart.orders;
  const { status, payments } = await shop.readOrder(phoneCase);
  expect({ status, payments }).toMatchObject({
    status: 'paid',
    payments: [{ provider: 'wechat', amount: 103600, adjustment: 800 }],
  });
  expect(outcomeOf(await shop.tryBuy(sale, 'bob', { sku: 'CASE' }))).toBe('sold_out');
  expect((await shop.tryBuy(sale, 'bob', { sku: 'KETTLE' })).body).toMatchObject({
    code: 'not_started',
    startsAt: sale.items[2].startsAt,
  });

  const refund = await bodyOf(
    shop.refund(payments[0], { refundedAmount: 2900, orderIds: [phoneCase.id], restock: true }),
  );

  expect(refund).toMatchObject({ status: 'applied', refundedAmount: 2900 });
  expect([await shop.readOrder(phone), await shop.readOrder(phoneCase)]).toMatchObject([
    { status: 'paid' },
    { status: 'refunded' },
  ]);
  await until(() => shop.buy(sale, 'bob', { sku: 'CASE', on: shop.instance(1) }));

  await bodyOf(shop.admin.put(`/v1/admin/sales/${sale.id}/items/KETTLE`, { startsAt: null }));
  expect((await shop.tryBuy(sale, 'alice', { sku: 'KETTLE', quantity: 2 })).body).toMatchObject({
    limit: 'sale',
    orderIds: [phone.id],
  });
  await shop.expectBalanced(sale);
});

it('a concert gives 2,000 buyers with mixed carts exactly 2,000 seats, and no part of a cart', async () => {
  const sale = await openRecipe('concert', 1);
  const carts: Record<string, number>[] = [
    { ADULT: 2, CHILD: 1 },
    { ADULT: 1 },
    { CHILD: 3, ADULT: 2 },
    { ADULT: 2 },
    { ADULT: 1, CHILD: 1 },
  ];
  const replies: Reply[] = [];
  expect(outcomeOf(await shop.tryBuyCart(sale, 'guest', carts[0]!))).toBe('not_started');

  await times(100, async (lane) => {
    for (let n = lane * 20; n < (lane + 1) * 20; n++) {
      replies[n] = await shop.tryBuyCart(sale, `fan-${n}`, carts[n % 5]!, {
        code: 'fanclub27',
        key: 'k',
        on: shop.instance(lane),
      });
    }
  });

  const won = replies.flatMap(({ status }, n) =>
    status === 201 ? Object.entries(carts[n % 5]!).map((entry) => [`fan-${n}`, ...entry].join()) : [],
  );
  await shop.expectBalanced(sale);
  const stored = await shop.sql('SELECT buyer_id, sku, quantity FROM orders WHERE sale_id = ?', [sale.id]);
  expect(stored.map((row: object) => Object.values(row).join()).sort()).toEqual(won.sort());
  expect(await shop.stock(sale)).toMatchObject({ reserved: 2000, available: 0 });
  expect(['201', 'sold_out', 'insufficient_stock']).toEqual(expect.arrayContaining(Object.keys(tally(replies))));
});

it("a raffle gives one person's fifty accounts one chance, and so one of its ten pairs", async () => {
  const sale = await openRecipe('raffle', -10);
  const enter = (phone: string, n: number) =>
    shop
      .buyer(`${phone}-${n}`, { phone })
      .post(`/v1/sales/${sale.id}/entry`, { sku: 'RUNNER-42' }, { on: shop.instance(n) });

  expect(tally(await times(50, (n) => enter('reseller', n)))).toEqual({ 201: 1, limit_reached: 49 });
  expect(tally(await times(9, (n) => enter(`fan-${n}`, n)))).toEqual({ 201: 9 });
  await shop.moveClockTo(sale.startsAt, { sale });

  await until(async () => (await shop.stock(sale)).reserved === 10);
  await shop.expectBalanced(sale);
  const orders = await shop.admin.list(`/v1/admin/orders?saleId=${sale.id}`);
  expect(orders.filter(({ buyerId }) => buyerId.startsWith('reseller'))).toHaveLength(1);
});

it('a presale takes 5,000 personal codes from a spreadsheet, each good for one buyer until the public may buy', async () => {
  const sale = await openRecipe('presale', 1);
  const path = `/v1/admin/sales/${sale.id}/invitations`;
  const rows = Array.from({ length: 5000 }, (_, n) => `fan-${n}@example.com,PRESALE-${n}\r\n`);

  expect(await bodyOf(shop.admin.post(`${path}/import`, `email,code\r\n${rows.join('')}`))).toEqual({ added: 5000 });

  const code = 'presale-4999';
  await bodyOf(shop.pay(await shop.buy(sale, 'fan', { code, quantity: 2, on: shop.instance(1) })));
  expect((await shop.tryBuy(sale, 'friend', { code })).body).toMatchObject({
    code: 'not_eligible',
    reason: 'code_used',
  });
  expect(outcomeOf(await shop.tryBuy(sale, 'guest'))).toBe('not_started');
  await shop.untilPersisted(sale);
  expect(await bodyOf(shop.admin.get(`${path}.csv`))).toContain(',PRESALE-4999,,fan\r\n');
  await shop.moveClockTo(sale.access[1].startsAt, { sale });
  await until(() => shop.buy(sale, 'friend', { code }));
  await shop.expectBalanced(sale);
});
