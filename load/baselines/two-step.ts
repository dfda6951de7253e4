// The control of the oversell scenario. Its one fault is that it reads the stock and writes it back in two steps.
import { Redis } from 'ioredis';
import { bareServer, insertOrder, insertStock, listen, newOrder, openDatabase } from './common.js';

const redis = new Redis(process.env.REDIS_URL ?? '');
const pool = await openDatabase(16);

const app = bareServer({
  async openSale(sale) {
    const total = sale.items[0].stock;
    await insertStock(pool, sale);
    await redis.hset(sale.id, { total, available: total });
  },

  async buy(purchase) {
    const available = Number(await redis.hget(purchase.saleId, 'available'));
    if (available < 1) return 'sold_out';
    await redis.hset(purchase.saleId, 'available', available - 1);

    const order = newOrder(purchase);
    await insertOrder(pool, order, purchase.key);
    await pool.execute('UPDATE stock SET reserved = reserved + 1 WHERE sale_id = ?', [purchase.saleId]);
    return order;
  },
});

app.get<{ Params: { saleId: string } }>('/v1/admin/sales/:saleId/stock', async ({ params }) => {
  const [total = 0, available = 0] = (await redis.hmget(params.saleId, 'total', 'available')).map(Number);
  return { items: [{ total, available, reserved: total - available, sold: 0 }], unpersisted: 0 };
});
// It admits to nothing, so the scenario must catch it from outside.
app.get('/v1/admin/sales/:saleId/audit', () => ({ ok: true, findings: [] }));

await listen(app);
