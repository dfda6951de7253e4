import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { format } from 'mysql2';
import { Database } from '../../database/database.js';
import type { Sql } from '../../database/session.js';
import type { Problem } from '../../http/problems/problem.js';
import { Ledger } from '../../ledger/ledger.js';
import { type Change, splitRecords } from '../../ledger/records/changes.js';
import { dueAmountOf, PAYMENT, type PaymentRecord } from '../../ledger/records/payment-record.js';
import { ORDER, STOCK, type StockRecord } from '../../ledger/records/records.js';
import { selectRecords } from '../../ledger/records/stored-records.js';
import { saleScript } from '../../ledger/sale-script.js';
import type { Answer } from '../../ledger/sale-store.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { Slots } from '../../runtime/slots.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { cartsOf } from '../closed-payments.js';
import { Commits, REJECTED } from '../commits.js';
import type { Reference, Settlement } from '../settlement.js';
import { dated, MAX_MOVEMENTS, TOO_MANY_MOVEMENTS, withMovements } from '../statement/movements.js';
import type { Refundable, RefundPlan } from './refund-rules.js';

const READ = saleScript(import.meta.url, 'read-refundable');
const REFUND = saleScript(import.meta.url, 'refund');

/** What MySQL knows of a payment that does not change, and where it is to be read. */
export interface PaymentPlace extends Reference, Pick<PaymentRecord, 'id' | 'orderId' | 'amount' | 'test'> {
  saleId: string | null;
  isOpen: boolean;
}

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
  /** Each holds a connection for long, and payments need the others. */
  private readonly transactions = new Slots(2);

  constructor(
    private readonly ledger: Ledger,
    private readonly commits: Commits,
    private readonly database: Database,
    private readonly clock: RedisClock,
  ) {}

  /** Of the payments with one of these ids or references, oldest first. It may also give others. */
  async placesOf(paymentIds: string[], references: Reference[]): Promise<PaymentPlace[]> {
    const where = [
      ...(paymentIds.length > 0 ? [format('id IN (?)', [paymentIds.map(BigInt)])] : []),
      ...(references.length > 0 ? [format('reference IN (?)', [references.map(({ reference }) => reference)])] : []),
    ];
    const select = `SELECT id, CONCAT_WS('\\t', IFNULL(sale_id, ''), IFNULL(state, ''), order_id, provider, reference, amount,
      IFNULL(test, 0)) AS line FROM payments LEFT JOIN ledgers USING (sale_id) WHERE`;
    const rows = await this.database.reserved.query<{ id: string; line: string }>(
      `${where.map((condition) => `${select} ${condition}`).join(' UNION ')} ORDER BY id`,
    );
    return rows.map(({ id, line }) => {
      const [saleId, state, orderId = '', provider = '', reference = '', amount, test] = line.split('\t');
      const isOpen = state === 'open';
      return {
        id,
        saleId: saleId || null,
        isOpen,
        orderId,
        provider,
        reference,
        amount: Number(amount),
        test: test === '1',
      };
    });
  }

  /** They are all of one sale. */
  async read(payments: PaymentPlace[]): Promise<Reading> {
    const { saleId, isOpen } = payments[0]!;
    const lines = payments.map(({ id, orderId }) => `${orderId} ${id}`).join('\n');
    const answer = isOpen && (await this.ledger.run(saleId!, READ, [lines]));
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
      : plans.some(Boolean)
        ? this.transactions.run(() => this.inMysql(reading, plans, unchanged))
        : unchanged);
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

  private inMysql(reading: Reading, plans: Plans, unchanged: Result[]): Promise<Result[]> {
    const { saleId, refundables } = reading;
    return this.ledger.changeClosed<Result[]>(saleId, async (sql) => {
      const planned = plans.flatMap((plan, at) => (plan ? { plan, at } : []));
      const locked = await readClosed(sql, saleId, paymentsIn(plans));
      const nowMs = this.clock.nowMs();
      const result = [...unchanged];
      const changes: Change[] = [];
      const skus = locked.flatMap((one) => one?.orders ?? []).map(({ sku }) => sku);
      const storedPools = await poolsOf(sql, saleId, skus);
      const pools = new Map<string, StockRecord>();
      const changedCarts = new Set<string>();

      for (const [n, { plan, at }] of planned.entries()) {
        const refundable = locked[n];
        if (!refundable || changedCarts.has(plan.payment.orderId)) continue;
        if (!isDeepStrictEqual(refundable, refundables[at])) continue;
        changedCarts.add(plan.payment.orderId);
        for (const { orderId, returned, restocked, event, fields } of plan.steps) {
          const order = refundable.orders.find(({ id }) => id === orderId)!;
          const stored = storedPools.get(order.sku)!;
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
  payments: Pick<PaymentRecord, 'id' | 'orderId'>[],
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

/** By each of the SKUs, the item that holds its counters. */
async function poolsOf(sql: Sql, saleId: string | null, skus: string[]): Promise<Map<string, StockRecord>> {
  if (skus.length === 0) return new Map();
  const rows = await selectRecords(sql, STOCK, 'sale_id = ? AND sku IN (?)', [saleId, [...new Set(skus)]]);
  const ownerSkus = rows.flatMap(({ record }) => record.stockOf ?? []);
  const owners = await poolsOf(sql, saleId, ownerSkus);
  return new Map(
    rows.map(({ record }) => [record.sku, record.stockOf === null ? record : owners.get(record.stockOf)!]),
  );
}
