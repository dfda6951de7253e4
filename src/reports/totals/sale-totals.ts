import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { ORDER_STATUS_NAMES, type OrderStatus } from '../../ledger/records/order-status.js';
import { FreshCache } from '../../runtime/fresh-cache.js';
import { NO_SALE } from '../../sales/sales.js';

const MAX_AGE_MS = 1000;
const MAX_CACHED = 100;

export interface Totals {
  orders: Record<OrderStatus, number>;
  revenue: number;
  refunded: number;
}

/** Sums the rows that the lists and exports show. The trend cannot, since it counts an order at each of its changes. */
@Injectable()
export class SaleTotals {
  private readonly readings = new FreshCache<Totals>(MAX_AGE_MS, MAX_CACHED);

  constructor(private readonly database: Database) {}

  async of(saleId: string): Promise<Totals> {
    return this.readings.get(saleId, () => this.read(saleId));
  }

  private async read(saleId: string): Promise<Totals> {
    const [sale] = await this.database.query<{ refunded: string | null }>(
      `SELECT (SELECT SUM(IF(status = 'refunded', amount, refunded_part)) FROM payments
         WHERE sale_id = sales.sale_id AND currency = sales.currency) AS refunded
       FROM sales WHERE sale_id = ?`,
      [saleId],
    );
    if (!sale) throw NO_SALE;
    const rows = await this.database.query<{ status: OrderStatus; count: string; amount: string }>(
      'SELECT status, COUNT(*) AS count, SUM(quantity * unit_price) AS amount FROM orders WHERE sale_id = ? GROUP BY status',
      [saleId],
    );
    const sumOf = (status: OrderStatus, what: 'count' | 'amount'): number =>
      Number(rows.find((row) => row.status === status)?.[what] ?? 0);
    const counts = ORDER_STATUS_NAMES.map((status) => [status, sumOf(status, 'count')]);
    return {
      orders: Object.fromEntries(counts) as Totals['orders'],
      revenue: sumOf('paid', 'amount') + sumOf('refunded', 'amount'),
      refunded: Number(sale.refunded),
    };
  }
}
