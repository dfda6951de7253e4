import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import type { Sql } from '../../database/session.js';
import type { Problem } from '../../http/problems/problem.js';
import { readLedger } from '../../ledger/ledger-rows.js';
import { Ledger } from '../../ledger/ledger.js';
import { type Change, splitRecords } from '../../ledger/records/changes.js';
import { dueAmountOf, PAYMENT, type PaymentRecord } from '../../ledger/records/payment-record.js';
import { ORDER, STOCK, type StockRecord } from '../../ledger/records/records.js';
import { selectRecords } from '../../ledger/records/stored-records.js';
import { saleScript } from '../../ledger/sale-script.js';
import type { Answer } from '../../ledger/sale-store.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { cartsOf } from '../closed-payments.js';
import { Commits, REJECTED } from '../commits.js';
import type { Settlement } from '../settlement.js';
import { dated, MAX_MOVEMENTS, TOO_MANY_MOVEMENTS, withMovements } from '../statement/movements.js';
import type { Refundable, RefundPlan } from './refund-rules.js';

const READ = saleScript(import.meta.url, 'read-refundable');
const REFUND = saleScript(import.meta.url, 'refund');

interface Reading {
  saleId: string | null;
  /** In the order asked for, and perhaps only the first few. Undefined for a payment that has been deleted. */
  refundables: (Refundable | undefined)[];
  /** Present if the sale is open. */
  answer?: Answer;
}

/** One for each refundable of a reading. Undefined leaves it as it is. */
type Plans = (RefundPlan | undefined)[];

/** As MySQL has it now. Undefined if the plan was out of date and nothing was done, and otherwise what to throw. */
type Result = Settlement | Error | Problem | undefined;

/** Reads payments of one sale and carries out plans for them: in Redis while the sale is open, and otherwise in MySQL. */
@Injectable()
export class RefundStore {
  constructor(
    private readonly ledger: Ledger,
    private readonly commits: Commits,
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  async read(saleId: string | null, payments: PaymentRecord[]): Promise<Reading> {
    const isOpen = saleId !== null && (await readLedger(this.database.reserved, saleId))?.state === 'open';
    const lines = payments.map(({ id, orderId }) => `${orderId} ${id}`).join('\n');
    const answer = isOpen && (await this.ledger.run(saleId, READ, [lines]));
    if (!answer) return { saleId, refundables: await readClosed(this.database.reserved, saleId, payments) };
    const refundables = answer.values.map((records) => {
      const [payment, ...orders] = splitRecords(records);
      if (!payment) throw new Unavailable('the payment is in MySQL, but not in Redis');
      return { payment: PAYMENT.decode(payment), orders: orders.map((order) => ORDER.decode(order)) };
    });
    return { saleId, refundables, answer };
  }

  async carryOut(reading: Reading, wanted: Plans): Promise<Result[]> {
    const completed = wanted.map((plan, at) => plan && complete(plan, reading.refundables[at]!.payment));
    const isTooLong = completed.map((plan) => plan && plan.payment.movements.length > MAX_MOVEMENTS);
    const plans = completed.map((plan, at) => (isTooLong[at] ? undefined : plan));
    const unchanged = reading.refundables.map((one, at) =>
      one && !plans[at] ? settlementOf(reading, one) : undefined,
    );
    const results = await (reading.answer
      ? this.inRedis(reading.answer, plans, unchanged)
      : this.inMysql(reading, plans, unchanged));
    return results.map((result, at) => (isTooLong[at] ? TOO_MANY_MOVEMENTS : result));
  }

  private async inRedis(read: Answer, plans: Plans, unchanged: (Settlement | undefined)[]): Promise<Result[]> {
    const { saleId } = read;
    const args = plans.flatMap((plan, at) => {
      if (!plan) return ['', '', ''];
      const { payment, ...rest } = plan;
      return [read.values[at]!, PAYMENT.encode(payment), JSON.stringify(rest)];
    });
    const answer = plans.some(Boolean) ? await this.ledger.run(saleId, REFUND, args, 'caller') : undefined;
    const [changes, ...results] = answer?.values ?? [];
    const changed = results.map((result): Settlement | undefined => {
      const [payment, order] = splitRecords(result);
      return payment ? { saleId, payment: PAYMENT.decode(payment), order: ORDER.decode(order!) } : undefined;
    });
    // What was only read must be in MySQL too, since a change that only Redis knows can still be lost.
    const rejected = await Promise.all([
      answer && this.commits.waitFor(answer, paymentsIn(changed), changes),
      unchanged.some(Boolean) && this.commits.waitFor(read, paymentsIn(unchanged)),
    ]);
    return plans.map((_, at) => {
      const settlement = changed[at] ?? unchanged[at];
      return settlement && rejected.flat().includes(settlement.payment) ? REJECTED : settlement;
    });
  }

  private async inMysql(reading: Reading, plans: Plans, unchanged: Result[]): Promise<Result[]> {
    if (!plans.some(Boolean)) return unchanged;
    const { saleId, refundables } = reading;
    return this.ledger.changeClosed<Result[]>(saleId, async (sql) => {
      const planned = plans.flatMap((plan, at) => (plan ? { plan, at } : []));
      const locked = await readClosed(sql, saleId, paymentsIn(plans));
      const nowMs = this.clock.nowMs();
      const result = [...unchanged];
      const changes: Change[] = [];
      const pools = new Map<string, StockRecord>();
      const changedCarts = new Set<string>();

      for (const [n, { plan, at }] of planned.entries()) {
        const refundable = locked[n];
        if (!refundable || changedCarts.has(plan.payment.orderId)) continue;
        if (!isDeepStrictEqual(refundable, refundables[at])) continue;
        changedCarts.add(plan.payment.orderId);
        for (const { orderId, returned, restocked, event, fields } of plan.steps) {
          const order = refundable.orders.find(({ id }) => id === orderId)!;
          const stored = await poolOf(sql, saleId!, order.sku);
          const pool = pools.get(stored.sku) ?? { ...stored, version: stored.version + 1 };
          pools.set(pool.sku, pool);
          pool.total += restocked - returned;
          pool.sold -= returned;
          Object.assign(order, fields, event && { version: order.version + 1, updatedAt: nowMs });
          if (event === 'order.refunded') Object.assign(order, { status: 'refunded', refundedAt: nowMs });
          changes.push({ tag: event ?? ORDER.name, record: ORDER.encode(order) });
        }
        const payment = { ...dated(plan.payment, nowMs), ...(plan.stamps && { [plan.stamps]: nowMs }) };
        for (const tag of plan.tags) changes.push({ tag, record: PAYMENT.encode(payment) });
        result[at] = settlementOf(reading, { ...refundable, payment });
      }

      for (const pool of pools.values()) changes.push({ tag: STOCK.name, record: STOCK.encode(pool) });
      return { result, changes };
    });
  }
}

/** What holds for every plan: the statement gets its rows, and nobody is told to refund what is not owed. */
function complete(plan: RefundPlan, before: PaymentRecord): RefundPlan {
  const payment = withMovements(before, plan.payment);
  return {
    ...plan,
    payment,
    tags: plan.tags.filter((tag) => tag !== 'payment.refund_due' || dueAmountOf(payment) > 0),
  };
}

function settlementOf({ saleId }: Reading, { payment, orders }: Refundable): Settlement {
  return { saleId, payment, order: orders[0] ?? null };
}

function paymentsIn(holders: ({ payment: PaymentRecord } | undefined)[]): PaymentRecord[] {
  return holders.flatMap((holder) => holder?.payment ?? []);
}

async function readClosed(
  sql: Sql,
  saleId: string | null,
  payments: PaymentRecord[],
): Promise<(Refundable | undefined)[]> {
  const rows = await selectRecords(sql, PAYMENT, 'id IN (?)', [payments.map(({ id }) => BigInt(id))]);
  const found = payments.map(({ id }) => rows.find(({ record }) => record.id === id)?.record);
  const carts = await cartsOf(
    sql,
    saleId,
    payments.map((asked, at) => (found[at] ?? asked).orderId),
  );
  return found.map((payment, at) => payment && { payment, orders: carts[at]! });
}

/** The item that holds this one's counters. */
async function poolOf(sql: Sql, saleId: string, sku: string): Promise<StockRecord> {
  const item = (await selectRecords(sql, STOCK, 'sale_id = ? AND sku = ?', [saleId, sku]))[0]!.record;
  return item.stockOf === null ? item : poolOf(sql, saleId, item.stockOf);
}
