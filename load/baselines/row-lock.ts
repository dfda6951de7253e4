// One MySQL transaction for each purchase. The stock row is locked last, so it is held only for the commit.
import type { ResultSetHeader } from 'mysql2/promise';
import {
  bareServer,
  insertOrder,
  insertStock,
  listen,
  newOrder,
  openDatabase,
  type Order,
  type Purchase,
} from './common.js';

// More connections only lengthen the queue for the row, which slows it.
const pool = await openDatabase(8);

async function buy(purchase: Purchase): Promise<Order | string> {
  const order = newOrder(purchase);
  const connection = await pool.getConnection();
  try {
    await connection.beginTransaction();
    await insertOrder(connection, order, purchase.key);
    const [{ affectedRows }] = await connection.execute<ResultSetHeader>(
      'UPDATE stock SET reserved = reserved + 1 WHERE sale_id = ? AND sku = ? AND reserved + sold < total',
      [order.saleId, order.sku],
    );
    await (affectedRows === 1 ? connection.commit() : connection.rollback());
    return affectedRows === 1 ? order : 'sold_out';
  } catch (error) {
    await connection.rollback();
    if ((error as { code?: string }).code === 'ER_DUP_ENTRY') return 'limit_reached';
    throw error;
  } finally {
    connection.release();
  }
}

await listen(bareServer({ openSale: (sale) => insertStock(pool, sale), buy }));
