import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import type { Sql } from '../../database/session.js';
import { readLedger } from '../../ledger/ledger-rows.js';
import { Ledger } from '../../ledger/ledger.js';
import { type Change, splitRecords } from '../../ledger/records/changes.js';
import { PAYMENT } from '../../ledger/records/payment-record.js';
import { ORDER, STOCK, type StockRecord } from '../../ledger/records/records.js';
import { selectRecords } from '../../ledger/records/stored-records.js';
import { saleScript } from '../../ledger/sale-script.js';
import type { Answer } from '../../ledger/sale-store.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { cartOf } from '../closed-payments.js';
import { OpenPayments } from '../open-payments.js';
import type { Settlement } from '../settlement.js';
import type { Refundable, RefundPlan } from './refund-rules.js';

const READ = saleScript(import.meta.url, 'read-refundable');
const REFUND = saleScript(import.meta.url, 'refund');

export interface Reading extends Refundable {
  saleId: string | null;
  /** Present if the sale is open. */
  answer?: Answer;
}

/** Reads a payment and carries out a plan for it: in Redis while its sale is open, and otherwise in MySQL. */
@Injectable()
export class RefundStore {
  constructor(
    private readonly ledger: Ledger,
    private readonly payments: OpenPayments,
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  async read(paymentId: string): Promise<Reading | undefined> {
    const [stored] = await selectRecords(this.database.reserved, PAYMENT, 'id = ?', [BigInt(paymentId)]);
    if (!stored) return undefined;
    const saleId = stored.saleId as string | null;
    const isOpen = saleId !== null && (await readLedger(this.database.reserved, saleId))?.state === 'open';
    const answer = isOpen && (await this.ledger.run(saleId, READ, [stored.record.orderId, paymentId]));
    if (!answer) return readClosed(this.database.reserved, paymentId);
    const [payment, ...orders] = splitRecords(answer.values[0]);
    if (!payment) throw new Unavailable('the payment is in MySQL, but not in Redis');
    return { saleId, answer, payment: PAYMENT.decode(payment), orders: orders.map((order) => ORDER.decode(order)) };
  }

  /** What was read, once MySQL has it. */
  async unchanged({ saleId, payment, orders, answer }: Reading): Promise<Settlement> {
    if (answer) await this.payments.untilCommitted(answer, payment);
    return { saleId, payment, order: orders[0] ?? null };
  }

  /** Undefined, and nothing is done, if the payment or one of its orders has changed since the reading. */
  carryOut(reading: Reading, plan: RefundPlan): Promise<Settlement | undefined> {
    return reading.answer ? this.inRedis(reading.answer, plan) : this.inMysql(reading, plan);
  }

  private async inRedis({ saleId, values }: Answer, { payment, ...rest }: RefundPlan): Promise<Settlement | undefined> {
    const answer = await this.ledger.run(saleId, REFUND, [values[0]!, PAYMENT.encode(payment), JSON.stringify(rest)]);
    if (!answer?.values.length) return undefined;
    const changed = PAYMENT.decode(answer.values[0]!);
    await this.payments.untilCommitted(answer, changed);
    return { saleId, payment: changed, order: ORDER.decode(answer.values[1]!) };
  }

  private inMysql(reading: Reading, plan: RefundPlan): Promise<Settlement | undefined> {
    const { saleId } = reading;
    return this.ledger.changeClosed<Settlement | undefined>(saleId, async (sql) => {
      const locked = await readClosed(sql, plan.payment.id);
      if (!locked || !isDeepStrictEqual(locked, reading)) return { result: undefined, changes: [] };
      const nowMs = this.clock.nowMs();
      const changes: Change[] = [];
      const pools = new Map<string, StockRecord>();

      for (const { orderId, takesBack, marksBackOnSale, totalChange } of plan.steps) {
        const order = locked.orders.find(({ id }) => id === orderId)!;
        const stored = await poolOf(sql, saleId!, order.sku);
        const pool = pools.get(stored.sku) ?? { ...stored, version: stored.version + 1 };
        pools.set(pool.sku, pool);
        pool.total += totalChange;
        order.backOnSale ||= marksBackOnSale;
        if (takesBack) {
          Object.assign(order, { status: 'refunded', version: order.version + 1, updatedAt: nowMs, refundedAt: nowMs });
          pool.sold -= order.quantity;
        }
        changes.push({ tag: takesBack ? 'order.refunded' : ORDER.name, record: ORDER.encode(order) });
      }

      const payment = { ...plan.payment, ...(plan.stamps && { [plan.stamps]: nowMs }) };
      for (const tag of plan.tags) changes.push({ tag, record: PAYMENT.encode(payment) });
      for (const pool of pools.values()) changes.push({ tag: STOCK.name, record: STOCK.encode(pool) });
      return { result: { saleId, payment, order: locked.orders[0] ?? null }, changes };
    });
  }
}

async function readClosed(sql: Sql, paymentId: string): Promise<Reading | undefined> {
  const [stored] = await selectRecords(sql, PAYMENT, 'id = ?', [BigInt(paymentId)]);
  if (!stored) return undefined;
  const { saleId, record: payment } = stored;
  return { saleId, payment, orders: await cartOf(sql, saleId, payment.orderId) };
}

/** The item that holds this one's counters. */
async function poolOf(sql: Sql, saleId: string, sku: string): Promise<StockRecord> {
  const item = (await selectRecords(sql, STOCK, 'sale_id = ? AND sku = ?', [saleId, sku]))[0]!.record;
  return item.stockOf === null ? item : poolOf(sql, saleId, item.stockOf);
}
