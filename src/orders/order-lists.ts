import { Injectable } from '@nestjs/common';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import { idCursorOf, limitOf, type Page, pageById } from '../http/paging.js';
import { timeMs } from '../http/validation/formats.js';
import { idsCreatedBetween } from '../ledger/flush/id-skew.js';
import { Ledger } from '../ledger/ledger.js';
import { ORDER, type OrderRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { type OrderView, orderView } from '../ledger/views.js';
import { storedCart } from './order-finder.js';
import type { BuyerOrdersQuery, OrdersQuery } from './order.dto.js';

const ORDERS_PER_CALL = 200;

const BUYER_ORDERS = saleScript(import.meta.url, 'buyer-orders');

@Injectable()
export class OrderLists {
  constructor(
    private readonly ledger: Ledger,
    private readonly database: Database,
  ) {}

  async stored(query: OrdersQuery): Promise<Page<OrderView>> {
    const [fromMs, toMs] = [timeMs(query.from), timeMs(query.to)];
    const [fromId, toId] = await idsCreatedBetween(this.database, query.saleId, fromMs, toMs);
    const cart = query.cartId === undefined ? undefined : await storedCart(this.database, query.cartId);
    // No index tells the few test orders from the rest, but one finds their sales.
    const testSaleIds = query.test === 'true' ? await this.testSaleIds() : undefined;
    if (cart?.length === 0 || testSaleIds?.length === 0) return { data: [], nextCursor: null };
    const where = new Conditions()
      .and('id < ?', idCursorOf(query))
      .and(
        'id IN (?)',
        cart?.map(({ id }) => BigInt(id)),
      )
      .and('sale_id = ?', query.saleId)
      .and('sale_id IN (?)', testSaleIds)
      .and('buyer_id = ?', query.buyerId)
      .and('sku = ?', query.sku)
      .and('status = ?', query.status)
      .and('id >= ? AND created_at >= ?', fromId, fromMs)
      .and('id < ? AND created_at < ?', toId, toMs);
    if (query.test === 'false' || (query.test ?? query.saleId ?? cart) === undefined) where.and('test IS NOT TRUE');
    const clause = `${where.sql} ORDER BY id DESC LIMIT ${limitOf(query) + 1}`;
    const rows = await selectRecords(this.database, ORDER, clause, where.values, indexFor(query));
    const views = rows.map(({ saleId, record }) => orderView(saleId, record));
    return pageById(views, query);
  }

  /** Within one open sale the list comes from Redis, so it holds an order from the moment of its 201. */
  async ofBuyer(buyerId: string, query: BuyerOrdersQuery): Promise<Page<OrderView>> {
    const { saleId, status, test } = query;
    if (saleId === undefined) return this.stored({ ...query, buyerId });
    const orders: OrderRecord[] = [];
    let beforeId = idCursorOf(query)?.toString() ?? '';
    while (orders.length <= limitOf(query)) {
      const answer = await this.ledger.run(saleId, BUYER_ORDERS, [buyerId, ORDERS_PER_CALL, beforeId]);
      if (!answer) return this.stored({ ...query, buyerId });
      const found = answer.values.map((record) => ORDER.decode(record));
      if (test !== undefined && found.some((order) => String(order.test) !== test)) break;
      orders.push(...found.filter((order) => (status ?? order.status) === order.status));
      if (found.length < ORDERS_PER_CALL) break;
      beforeId = found.at(-1)!.id;
    }
    const views = orders.map((order) => orderView(saleId, order));
    return pageById(views, query);
  }

  private async testSaleIds(): Promise<string[]> {
    const rows = await this.database.query<{ sale_id: string }>('SELECT sale_id FROM sales WHERE test');
    return rows.map(({ sale_id }) => sale_id);
  }
}

/** With ORDER BY id and a LIMIT, MySQL likes to walk the primary key, which is slow when few rows match. */
function indexFor({ buyerId, saleId, sku, status, cartId, test }: OrdersQuery): string {
  if (cartId !== undefined) return '';
  if (buyerId !== undefined) return 'FORCE INDEX (by_buyer)';
  const fitting = [(saleId ?? test === 'true') && 'by_sale', sku && 'by_sku', status && 'by_status'].filter(Boolean);
  return fitting.length > 0 ? `FORCE INDEX (${fitting.join()})` : '';
}
