import { Database } from '../../src/database/database.js';
import { OpenSales } from '../../src/ledger/open-sales.js';
import { useShop } from '../support/index.js';

const shop = useShop();

it("keeps a sale that a process meets while it lists the open ones, until a later list doesn't have it", async () => {
  const sale = await shop.openSale();
  const database = await Database.open(shop.env.DATABASE_URL!, 0);
  try {
    const openSales = new OpenSales(database);
    openSales.note('gone', true);

    const listing = openSales.list();
    openSales.note('newer', true);
    await listing;
    expect(openSales.lastKnown).toEqual(['newer', sale.id]);
    expect(openSales.busiest).toEqual(['newer']);

    await openSales.list();
    expect(openSales.lastKnown).toEqual([sale.id]);
  } finally {
    await database.close();
  }
});
