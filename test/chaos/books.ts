import type { Books } from './history.js';

type Query = (statement: string, values: unknown[]) => Promise<any[]>;

/** Reads a sale's rows with plain SQL, so that the service is no witness in its own case. */
export async function readBooks(query: Query, saleId: string): Promise<Books> {
  const select = (columns: string, table: string) =>
    query(`SELECT ${columns} FROM ${table} WHERE sale_id = ?`, [saleId]);
  const orders = await select(
    `CAST(id AS CHAR) AS id, buyer_id AS buyerId, sku, quantity, status, retry_key AS retryKey, created_at AS createdAt,
     expires_at AS expiresAt, paid_at AS paidAt, expired_at AS expiredAt, cancelled_at AS cancelledAt,
     refunded_at AS refundedAt, CAST(cart_id AS CHAR) AS cartId, checkout_adjustment AS checkoutAdjustment,
     checkout_reference AS checkoutReference, back_on_sale AS backOnSale, returned_part AS returnedPart,
     restocked_part AS restockedPart`,
    'orders',
  );
  const payments = await select(
    `CAST(id AS CHAR) AS id, order_id AS orderId, reference, amount, adjustment, status, reason,
     dispute, refunded_part AS refundedPart`,
    'payments',
  );
  const batches = await query("SELECT changes FROM event_batches WHERE sale_id = ? AND changes LIKE 'stock.moved%'", [
    saleId,
  ]);
  const moves = batches.flatMap(({ changes }) => String(changes).split('\n')).map((event) => event.split('\t'));
  const movements = await select(
    'CAST(payment_id AS CHAR) AS paymentId, kind, payment_movements.amount',
    'payment_movements JOIN payments ON payments.id = payment_id',
  );
  const strays = await query('SELECT reference FROM payments WHERE sale_id IS NULL', []);
  return {
    strayReferences: strays.map(({ reference }) => reference),
    moves: moves.map(([, , , sku = '', delta, cause = '']) => ({ sku, delta: Number(delta), cause })),
    stock: await select('sku, total, reserved, sold', 'stock'),
    orders: orders.map((order) => ({ ...order, backOnSale: Boolean(order.backOnSale) })),
    payments: payments.map((payment) => ({
      ...payment,
      disputeStatus: JSON.parse(payment.dispute)?.status,
      movements: movements.filter(({ paymentId }) => paymentId === payment.id),
      refundedAmount: payment.status === 'refunded' ? payment.amount : (payment.refundedPart ?? 0),
    })),
    entries: await select('buyer_id AS buyerId, state, CAST(order_id AS CHAR) AS orderId', 'line_entries'),
  };
}
