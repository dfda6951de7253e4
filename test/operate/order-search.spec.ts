import { useShop } from '../support/index.js';

const CLOCK_AHEAD = '--import=data:text/javascript,Date.now=(now=>()=>now()+60000)(Date.now)';

const shop = useShop({ env: { NODE_OPTIONS: CLOCK_AHEAD } });

it("finds an order by its time when the clock in its id is a minute ahead of Redis's", async () => {
  const sale = await shop.openSale();
  const order = await shop.buy(sale);
  await shop.untilPersisted(sale);
  const createdMs = Date.parse(order.createdAt);
  expect(Number(BigInt(order.id) >> 22n) + Date.UTC(2025, 0, 1) - createdMs).toBeGreaterThan(50_000);

  const justThen = `from=${order.createdAt}&to=${new Date(createdMs + 1).toISOString()}`;
  for (const query of [justThen, `${justThen}&saleId=${sale.id}`]) {
    expect(await shop.admin.list(`/v1/admin/orders?${query}`)).toEqual([order]);
  }
  expect(await shop.admin.list(`/v1/admin/orders?to=${order.createdAt}`)).toEqual([]);
});
