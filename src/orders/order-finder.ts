import { Injectable } from '@nestjs/common';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { Problem } from '../http/problem.js';
import { splitRecords } from '../ledger/records/changes.js';
import { Ledger } from '../ledger/ledger.js';
import { OpenSales } from '../ledger/open-sales.js';
import { PAYMENT, type PaymentRecord } from '../ledger/records/payment-record.js';
import { ORDER, type OrderRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { Unavailable } from '../runtime/unavailable.js';

const SALES_AT_ONCE = 50;
const LOOK_UP_TIMEOUT_MS = 2000;

const READ = saleScript(import.meta.url, 'read-order');

export const NO_ORDER = Problem.notFound('order');

export interface OrderPlace {
  saleId: string;
  /** False if the sale has closed, and Redis need not be asked. */
  isOpen: boolean;
}

export interface FoundOrder {
  saleId: string;
  order: OrderRecord;
  /** In the request's order. An order outside a cart is a cart of one. */
  cart: OrderRecord[];
  /** Of the whole cart, oldest first. */
  payments: PaymentRecord[];
}

export async function storedOrder(sql: Sql, orderId: string): Promise<FoundOrder | undefined> {
  const [row] = await selectRecords(sql, ORDER, 'id = ?', [BigInt(orderId)]);
  if (!row) return undefined;
  const { saleId, record: order } = row;
  const cart = order.cartId === null ? [order] : await storedCart(sql, order.cartId);
  const payments = await selectRecords(sql, PAYMENT, 'order_id = ? AND sale_id = ? ORDER BY id', [
    order.cartId ?? orderId,
    saleId,
  ]);
  return { saleId, order, cart, payments: payments.map(({ record }) => record) };
}

/** Empty if there is no such cart. One process gave its orders their ids, in the request's order. */
export async function storedCart(sql: Sql, cartId: string): Promise<OrderRecord[]> {
  const [first] = await selectRecords(sql, ORDER, 'id = ? AND cart_id = id', [BigInt(cartId)]);
  if (!first) return [];
  const ids = [cartId, ...first.record.cartMateIds].map(BigInt);
  return (await selectRecords(sql, ORDER, 'id IN (?) ORDER BY id', [ids])).map(({ record }) => record);
}

/** Finds an order by its id alone. Undefined means that there is none: a search that could not finish is `Unavailable`. */
@Injectable()
export class OrderFinder {
  constructor(
    private readonly ledger: Ledger,
    private readonly openSales: OpenSales,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
  ) {}

  async find(orderId: string): Promise<FoundOrder | undefined> {
    const place = await this.locate(orderId);
    if (!place) return undefined;
    return (
      (place.isOpen ? await this.inRedis(place.saleId, orderId) : undefined) ?? storedOrder(this.database, orderId)
    );
  }

  /** Works for the orders of open sales also while MySQL is down. */
  async locate(orderId: string): Promise<OrderPlace | undefined> {
    try {
      return await this.locateWithMysql(orderId);
    } catch (error) {
      const place = error instanceof MysqlAway && (await this.search(this.openSales.lastKnown, orderId));
      if (place) return place;
      throw error;
    }
  }

  async locateWithMysql(orderId: string): Promise<OrderPlace | undefined> {
    const likely = (await this.inMysql(orderId)) ?? (await this.search(this.openSales.busiest, orderId));
    if (likely) return likely;
    const open = (await this.openSales.list()).filter(({ state }) => state === 'open').map(({ saleId }) => saleId);
    // The order may have been flushed, and its sale closed, during the search.
    return (await this.search(open, orderId)) ?? this.inMysql(orderId);
  }

  private async inMysql(orderId: string): Promise<OrderPlace | undefined> {
    if (!this.monitor.isUp) throw new MysqlAway('MySQL is down');
    const [row] = await this.database
      .query<{ sale_id: string; state: string }>(
        'SELECT sale_id, state FROM orders JOIN ledgers USING (sale_id) WHERE id = ?',
        [BigInt(orderId)],
        LOOK_UP_TIMEOUT_MS,
      )
      .catch((error: unknown) => Promise.reject(error instanceof Unavailable ? new MysqlAway(error.message) : error));
    return row && { saleId: row.sale_id, isOpen: row.state === 'open' };
  }

  private async search(saleIds: string[], orderId: string): Promise<OrderPlace | undefined> {
    let failure: PromiseRejectedResult | undefined;
    for (let at = 0; at < saleIds.length; at += SALES_AT_ONCE) {
      const looks = saleIds.slice(at, at + SALES_AT_ONCE).map((saleId) => this.inRedis(saleId, orderId));
      // The first sale that has the order ends the search, even while another does not answer.
      const found = await Promise.any(looks.map(async (look) => (await look) ?? Promise.reject(NO_ORDER))).catch(
        () => undefined,
      );
      if (found) return { saleId: found.saleId, isOpen: true };
      failure ??= (await Promise.allSettled(looks)).find((look) => look.status === 'rejected');
    }
    if (failure) throw failure.reason;
    return undefined;
  }

  private async inRedis(saleId: string, orderId: string): Promise<FoundOrder | undefined> {
    const [payments, ...records] = (await this.ledger.run(saleId, READ, [orderId]))?.values ?? [];
    const cart = records.map((record) => ORDER.decode(record));
    const order = cart.find(({ id }) => id === orderId);
    if (!order) return undefined;
    return {
      saleId,
      order,
      cart,
      payments: splitRecords(payments).map((payment) => PAYMENT.decode(payment)),
    };
  }
}

class MysqlAway extends Unavailable {}
