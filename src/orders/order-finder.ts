import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { Problem } from '../http/problems/problem.js';
import { splitRecords } from '../ledger/records/changes.js';
import { Ledger } from '../ledger/ledger.js';
import { OpenSales } from '../ledger/open-sales.js';
import { PAYMENT, type PaymentRecord } from '../ledger/records/payment-record.js';
import { ORDER, type OrderRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { Batcher } from '../runtime/batcher.js';
import { Unavailable } from '../runtime/unavailable.js';
import { UnflushedSales } from './unflushed-sales.js';

const SALES_AT_ONCE = 50;
const ORDERS_PER_BATCH = 256;
const REMEMBERED_ORDERS = 50_000;
const LOOK_UP_TIMEOUT_MS = 2000;

const READ_ORDERS = saleScript(import.meta.url, 'read-orders');
const READ_CART = saleScript(import.meta.url, 'read-cart');

export const NO_ORDER = Problem.notFound('order');

type Purpose = 'read' | 'payment';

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
  /** The sales of the orders that were read lately, so that a buyer who polls costs MySQL nothing. */
  private readonly saleIds = new LRUCache<string, string>({ max: REMEMBERED_ORDERS });
  private readonly places = new Batcher(ORDERS_PER_BATCH, async (ids: string[], purpose) => {
    const places = await this.placesInMysql(purpose === 'payment' ? this.database.reserved : this.database, ids);
    return ids.map((id) => places.get(id));
  });
  private readonly records = new Batcher(ORDERS_PER_BATCH, (ids: string[], saleId) => this.recordsInRedis(saleId, ids));

  constructor(
    private readonly ledger: Ledger,
    private readonly openSales: OpenSales,
    private readonly unflushed: UnflushedSales,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
  ) {}

  /** The order alone, which costs far less than `find`. */
  async read(orderId: string): Promise<Pick<FoundOrder, 'saleId' | 'order'> | undefined> {
    const place = this.remembered(orderId) ?? (await this.locate(orderId));
    if (!place) return undefined;
    const record = place.isOpen && (await this.records.add(orderId, place.saleId));
    if (record) return { saleId: place.saleId, order: ORDER.decode(record) };
    const [stored] = await selectRecords(this.database, ORDER, 'id = ?', [BigInt(orderId)]);
    return stored && { saleId: stored.saleId, order: stored.record };
  }

  async find(orderId: string): Promise<FoundOrder | undefined> {
    const place = this.remembered(orderId) ?? (await this.locate(orderId));
    if (!place) return undefined;
    return (
      (place.isOpen ? await this.cartInRedis(place.saleId, orderId) : undefined) ?? storedOrder(this.database, orderId)
    );
  }

  /** Works for the orders of open sales also while MySQL is down. */
  async locate(orderId: string): Promise<OrderPlace | undefined> {
    const place = await this.locateWithMysql(orderId, 'read').catch(async (error: unknown) => {
      const found = error instanceof MysqlAway && (await this.search(this.openSales.lastKnown, orderId));
      return found || Promise.reject(error);
    });
    if (place?.isOpen) this.saleIds.set(orderId, place.saleId);
    return place;
  }

  /** A payment uses connections that readers cannot take, and trusts no earlier survey. */
  async locateWithMysql(orderId: string, purpose: Purpose): Promise<OrderPlace | undefined> {
    const stored = await this.inMysql(orderId, purpose);
    if (stored) return stored;
    const { busiest } = this.openSales;
    const likely = await this.search(busiest, orderId);
    if (likely) return likely;
    const kept = purpose === 'read' ? await this.unflushed.keptFor(orderId) : undefined;
    const others = kept?.filter((saleId) => !busiest.includes(saleId)) ?? (await this.unflushed.now());
    // A survey leaves out a sale that was flushed meanwhile, and a search misses one that has closed.
    const flushed = await this.inMysql(orderId, purpose);
    if (flushed || others.length === 0) return flushed;
    return (await this.search(others, orderId)) ?? this.inMysql(orderId, purpose);
  }

  private remembered(orderId: string): OrderPlace | undefined {
    const saleId = this.saleIds.get(orderId);
    return saleId !== undefined && this.openSales.has(saleId) ? { saleId, isOpen: true } : undefined;
  }

  private inMysql(orderId: string, purpose: Purpose): Promise<OrderPlace | undefined> {
    return this.monitor.isUp ? this.places.add(orderId, purpose) : Promise.reject(new MysqlAway('MySQL is down'));
  }

  /** By order id. It lacks an order that MySQL does not have yet, which `locateWithMysql` finds. */
  async placesInMysql(sql: Sql, orderIds: string[]): Promise<Map<string, OrderPlace>> {
    if (orderIds.length === 0) return new Map();
    const rows = await sql
      .query<{ id: string; sale_id: string; state: string }>(
        'SELECT id, orders.sale_id, state FROM orders STRAIGHT_JOIN ledgers ON ledgers.sale_id = orders.sale_id WHERE id IN (?)',
        [orderIds.map(BigInt)],
        LOOK_UP_TIMEOUT_MS,
      )
      .catch((error: unknown) => Promise.reject(error instanceof Unavailable ? new MysqlAway(error.message) : error));
    return new Map(rows.map((row) => [row.id, { saleId: row.sale_id, isOpen: row.state === 'open' }]));
  }

  private async search(saleIds: string[], orderId: string): Promise<OrderPlace | undefined> {
    let failure: PromiseRejectedResult | undefined;
    for (let at = 0; at < saleIds.length; at += SALES_AT_ONCE) {
      const looks = saleIds
        .slice(at, at + SALES_AT_ONCE)
        .map(async (saleId) => (await this.records.add(orderId, saleId)) && saleId);
      const saleId = await firstOf(looks);
      if (saleId) return { saleId, isOpen: true };
      failure ??= (await Promise.allSettled(looks)).find((look) => look.status === 'rejected');
    }
    if (failure) throw failure.reason;
    return undefined;
  }

  /** The empty text for an order that the sale does not have. */
  private async recordsInRedis(saleId: string, orderIds: string[]): Promise<string[]> {
    const answer = await this.ledger.run(saleId, READ_ORDERS, [orderIds.join('\n')]);
    return answer ? answer.values[0]!.split('\n') : orderIds.map(() => '');
  }

  private async cartInRedis(saleId: string, orderId: string): Promise<FoundOrder | undefined> {
    const [payments, ...records] = (await this.ledger.run(saleId, READ_CART, [orderId]))?.values ?? [];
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

/** The first sale that has the order ends the search, even while another does not answer. */
function firstOf(looks: Promise<string>[]): Promise<string | undefined> {
  return new Promise((resolve) => {
    const noted = looks.map((look) => look.then((saleId) => saleId && resolve(saleId)));
    void Promise.allSettled(noted).then(() => resolve(undefined));
  });
}

class MysqlAway extends Unavailable {}
