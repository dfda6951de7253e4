import { createHash } from 'node:crypto';
import mysql from 'mysql2/promise';
import { Database } from '../../src/database/database.js';
import { OpenSales } from '../../src/ledger/open-sales.js';
import { Verifier } from '../../src/ledger/recovery/verifier.js';
import { type Resource, times, until, useShop } from '../support/index.js';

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

it('verifies a sale that is asked for ahead of those that nobody waits for', async () => {
  const [wanted, ...others] = await times(13, () => shop.openSale());
  const unverify = (sale: Resource) => shop.redis.hdel(`${shop.prefix}:{${sale.id}}:meta`, 'verifiedOn');
  const waitingVerifies = () =>
    shop.sql("SELECT 1 FROM information_schema.processlist WHERE db = ? AND state = 'User lock'", [shop.database]);
  const holder = await mysql.createConnection(shop.env.DATABASE_URL!);
  try {
    // The others' verifies wait for these locks, and so take as long as those of large sales would.
    for (const { id } of others) {
      await holder.query('DO GET_LOCK(?, 5)', [createHash('md5').update(`${shop.database}:sale ${id}`).digest('hex')]);
    }
    await Promise.all(others.map(unverify));
    await until(async () => (await waitingVerifies()).length >= 6);
    await unverify(wanted!);

    expect((await shop.tryBuy(wanted!)).status).toBe(201);
  } finally {
    await holder.end();
  }
});

it('finds a real sale behind thousands of made-up ids', async () => {
  const sale = await shop.openSale();
  const database = await Database.open(shop.env.DATABASE_URL!, 0);
  try {
    const verifier: Verifier = Reflect.construct(Verifier, [undefined, undefined, database]);
    const saleIds = [...Array.from({ length: 2500 }, (_, n) => `made-up-${n}`), sale.id];

    const states = await Promise.all(saleIds.map((saleId) => verifier.storedState(saleId)));

    expect(states).toEqual([...Array(2500).fill('deleted'), 'open']);
  } finally {
    await database.close();
  }
});
