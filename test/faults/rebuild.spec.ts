import { outcomeOf, SKU, until, useShop } from '../support/index.js';

const ORDERS = 100_000;
const PATIENCE_MS = 180_000;

const shop = useShop({ ownRedis: true });

it(
  'rebuilds a sale of 100,000 orders in steps, between which another sale goes on',
  async () => {
    const [big, other] = await Promise.all([shop.openSale({ stock: ORDERS + 1 }), shop.openSale({ stock: 1e6 })]);
    const first = await shop.buy(big, 'buyer-0', { key: 'k' });
    await shop.untilPersisted(big);
    // Copies of the first order, which are far quicker to make than purchases.
    const digits = `(${Array.from({ length: 10 }, (_, n) => `SELECT ${n} AS d`).join(' UNION ALL ')})`;
    const copied = 'sale_id, version, status, sku, quantity, unit_price, currency, created_at, expires_at, updated_at';
    await shop.sql(
      `INSERT INTO orders (id, buyer_id, retry_key, ${copied})
       SELECT n, CONCAT('buyer-', n), retry_key, ${copied} FROM orders JOIN (
         SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d AS n
         FROM ${digits} a, ${digits} b, ${digits} c, ${digits} e, ${digits} f
       ) numbers WHERE id = ? AND n > 0 ORDER BY n`,
      [BigInt(first.id)],
    );
    await shop.sql('UPDATE stock SET reserved = ? WHERE sale_id = ?', [ORDERS, big.id]);

    const startedAtMs = performance.now();
    await shop.deleteKeys(await shop.keys(big));
    const loadedCounts = new Set<number>();
    let slowestMs = 0;
    await until(async () => {
      const askedAtMs = performance.now();
      await shop.buy(other);
      slowestMs = Math.max(slowestMs, performance.now() - askedAtMs);
      loadedCounts.add(await shop.redis.hlen(`${shop.prefix}:{${big.id}}:orders`));
      return (await shop.redis.hget(`${shop.prefix}:{${big.id}}:meta`, 'state')) === 'open';
    }, PATIENCE_MS);
    const seconds = (performance.now() - startedAtMs) / 1000;
    process.stderr.write(
      `Rebuilt in ${seconds.toFixed(1)} s. The other sale's slowest purchase took ${Math.round(slowestMs)} ms.\n`,
    );

    expect(loadedCounts.size).toBeGreaterThan(4);
    expect(await shop.stock(big)).toMatchObject({
      sku: SKU,
      total: ORDERS + 1,
      available: 1,
      reserved: ORDERS,
      sold: 0,
    });
    expect(await shop.buy(big, 'buyer-99999', { key: 'k' })).toMatchObject({ id: '99999' });
    expect(outcomeOf(await shop.tryBuy(big, 'buyer-50000'))).toBe('limit_reached');
    expect([outcomeOf(await shop.tryBuy(big)), outcomeOf(await shop.tryBuy(big))]).toEqual([201, 'sold_out']);
  },
  2 * PATIENCE_MS,
);
