import { Injectable } from '@nestjs/common';
import type { Sql } from '../database/session.js';
import type { Change } from '../ledger/records/changes.js';
import { Ledger } from '../ledger/ledger.js';
import { REFUND_REASONS } from '../ledger/records/order-status.js';
import { PAYMENT, type PaymentRecord } from '../ledger/records/payment-record.js';
import { ORDER, type OrderRecord, STOCK } from '../ledger/records/records.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { RedisClock } from '../redis/redis-clock.js';
import { type Money, newPayment, type PaymentOutcome, repeatKind, type Settlement } from './settlement.js';

/** Payments and refunds that Redis has no part in, because the sale has closed or the order is unknown. */
@Injectable()
export class ClosedPayments {
  constructor(
    private readonly ledger: Ledger,
    private readonly clock: RedisClock,
  ) {}

  /** Such money can buy nothing any more, so it is always a refund due. */
  record(saleId: string | null, id: string, money: Money): Promise<PaymentOutcome> {
    return this.ledger.changeClosed<PaymentOutcome>(saleId, async (sql) => {
      const order = await orderOf(sql, saleId, money.orderId);
      const [known] = await selectRecords(sql, PAYMENT, 'order_id = ? AND provider = ? AND reference = ?', [
        money.orderId,
        money.provider,
        money.reference,
      ]);
      if (known)
        return { result: { kind: repeatKind(known.record, money), saleId, payment: known.record, order }, changes: [] };
      const payment = { ...newPayment(id, money, this.clock.nowMs()), reason: reasonFor(money, order) };
      return {
        result: { kind: 'recorded', saleId, payment, order },
        changes: [{ tag: 'payment.refund_due', record: PAYMENT.encode(payment) }],
      };
    });
  }

  /** As refund.lua does it for an open sale. */
  refund(saleId: string | null, paymentId: string, restock: boolean): Promise<Settlement> {
    return this.ledger.changeClosed(saleId, async (sql) => {
      const payment = (await selectRecords(sql, PAYMENT, 'id = ?', [BigInt(paymentId)]))[0]!.record;
      const order = await orderOf(sql, saleId, payment.orderId);
      const bought = payment.reason === null ? order : null;
      const isNew = payment.status !== 'refunded';
      const restocks = bought !== null && restock && !payment.restocked;
      const changes: Change[] = [];
      const nowMs = this.clock.nowMs();

      if (bought && (isNew || restocks)) {
        const stock = (await selectRecords(sql, STOCK, 'sale_id = ? AND sku = ?', [saleId, bought.sku]))[0]!.record;
        if (isNew) {
          Object.assign(bought, {
            status: 'refunded',
            version: bought.version + 1,
            updatedAt: nowMs,
            refundedAt: nowMs,
          });
          stock.sold -= bought.quantity;
          stock.total -= bought.quantity;
          changes.push({ tag: 'order.refunded', record: ORDER.encode(bought) });
        }
        if (restocks) stock.total += bought.quantity;
        stock.version++;
        changes.push({ tag: STOCK.name, record: STOCK.encode(stock) });
      }
      if (isNew || restocks) {
        payment.version++;
        payment.status = 'refunded';
        payment.refundedAt ??= nowMs;
        payment.restocked ||= restocks;
        changes.push({ tag: isNew ? 'payment.refunded' : PAYMENT.name, record: PAYMENT.encode(payment) });
      }
      return { result: { saleId, payment, order }, changes };
    });
  }
}

async function orderOf(sql: Sql, saleId: string | null, orderId: string): Promise<OrderRecord | null> {
  if (saleId === null) return null;
  return (await selectRecords(sql, ORDER, 'id = ?', [BigInt(orderId)]))[0]?.record ?? null;
}

function reasonFor(money: Money, order: OrderRecord | null): PaymentRecord['reason'] {
  if (!order) return 'unknown_order';
  if (money.currency !== order.currency || money.amount - money.adjustment !== order.unitPrice * order.quantity) {
    return 'amount_mismatch';
  }
  // A sale closes only once it has no unpaid order.
  return order.status === 'pending_payment' ? 'late' : REFUND_REASONS[order.status];
}
