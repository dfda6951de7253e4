import mysql from 'mysql2/promise';
import { eventually, type Reply, type Resource, retried, type Shop, unique, until } from '../support/index.js';

export function retriedInOutage(request: () => Promise<Reply>): Promise<Reply> {
  return retried(request, 40_000);
}

export async function storedIds(shop: Shop, sale: Resource): Promise<string[]> {
  const rows = await shop.sql('SELECT id FROM orders WHERE sale_id = ?', [sale.id]);
  return rows.map(({ id }: Resource) => id).sort();
}

export function sortedIds(orders: Resource[]): string[] {
  return orders.map(({ id }) => id).sort();
}

/** Asks MySQL, since a request could make an instance do what a worker should. */
export async function untilStoredAs(shop: Shop, order: Resource, status: string): Promise<void> {
  const query = 'SELECT status FROM orders WHERE id = ?';
  await eventually(async () => expect(await shop.sql(query, [BigInt(order.id)])).toEqual([{ status }]), 40_000);
}

/** The newest sale's start is an event too, whose commit could be taken for a flush. */
export async function untilStartIsAnnounced(shop: Shop): Promise<void> {
  const newest = 'SELECT sale_id FROM sales ORDER BY created_at DESC LIMIT 1';
  await until(async () => (await shop.sql(`SELECT 1 FROM sale_messages WHERE sale_id = (${newest})`)).length > 0);
}

/** Stops every flush at its last step, with its rows written and not committed. */
export async function holdFlushes(shop: Shop) {
  await untilStartIsAnnounced(shop);
  const connection = await mysql.createConnection(shop.env.DATABASE_URL!);
  await connection.query('START TRANSACTION');
  await connection.query('SELECT * FROM event_counter FOR UPDATE');
  const waiting = `SELECT 1 FROM information_schema.processlist
    WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE '%UPDATE event_counter%'`;
  return {
    untilOneWaits: () => until(async () => (await shop.sql(waiting)).length > 0),
    release: () => connection.end(),
  };
}

/** Makes MySQL reject one buyer's orders, until the result is called. A flush of such an order goes step by step. */
export async function rejectOrdersOf(shop: Shop, buyerId: string): Promise<() => Promise<unknown>> {
  await shop.sql('ALTER TABLE orders ADD CONSTRAINT picky CHECK (buyer_id <> ?)', [buyerId]);
  return () => shop.sql('ALTER TABLE orders DROP CONSTRAINT picky');
}

/** Buyers who keep coming until they are told that the sale is sold out. Gives every order that was acknowledged. */
export async function buyUntilSoldOut(shop: Shop, sale: Resource, crowd = 4): Promise<Resource[]> {
  const orders: Resource[] = [];
  const keepBuying = async (n: number) => {
    for (;;) {
      const buyerId = unique('buyer');
      const reply = await retriedInOutage(() => shop.tryBuy(sale, buyerId, { key: 'k', on: shop.instance(n) }));
      if (reply.status !== 201) return expect(reply.body.code).toBe('sold_out');
      orders.push(reply.body);
    }
  };
  await Promise.all(Array.from({ length: crowd }, (_, n) => keepBuying(n)));
  return orders;
}
