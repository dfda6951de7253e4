import { Injectable } from '@nestjs/common';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import { isSnowflake, timeMs } from '../http/formats.js';
import { idCursorOf, limitOf, type Page, pageOf } from '../http/paging.js';
import { Ids } from '../ids/ids.js';
import { readLedger } from '../ledger/ledger-rows.js';
import { Ledger } from '../ledger/ledger.js';
import { PAYMENT, type PaymentRecord } from '../ledger/records/payment-record.js';
import { ORDER } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import type { Answer } from '../ledger/sale-store.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { type PaymentView, paymentView } from '../ledger/payment-view.js';
import { Gate } from '../orders/purchase/gate.js';
import { OrderFinder } from '../orders/order-finder.js';
import { Unavailable } from '../runtime/unavailable.js';
import { ClosedPayments } from './closed-payments.js';
import type { PaymentsQuery } from './payment.dto.js';
import { type Money, newPayment, type PaymentOutcome, repeatKind, type Settlement } from './settlement.js';

const PAY = saleScript(import.meta.url, 'pay');
const REFUND = saleScript(import.meta.url, 'refund');

/** The one path that money takes. Whatever it returns, MySQL has committed. */
@Injectable()
export class Payments {
  constructor(
    private readonly ledger: Ledger,
    private readonly finder: OrderFinder,
    private readonly closed: ClosedPayments,
    private readonly database: Database,
    private readonly ids: Ids,
    private readonly gate: Gate,
  ) {}

  /** Undefined if there is no such order, and then nothing is recorded. */
  async record(money: Money): Promise<PaymentOutcome | undefined> {
    const place = isSnowflake(money.orderId) ? await this.finder.locateWithMysql(money.orderId) : undefined;
    if (!place) return undefined;
    const id = this.ids.next();
    const record = PAYMENT.encode(newPayment(id, money, 0));
    const answer = place.isOpen ? await this.ledger.run(place.saleId, PAY, [record]) : undefined;
    if (!answer) return this.closed.record(place.saleId, id, money);

    const [outcome, paymentRecord, orderRecord] = answer.values;
    if (outcome === 'no_order') throw new Unavailable('the order was found, and then was gone from Redis');
    const settlement = await this.committed(answer, paymentRecord!, orderRecord!);
    return { ...settlement, kind: outcome === 'recorded' ? outcome : repeatKind(settlement.payment, money) };
  }

  /** For a provider's notification: money that names no known order is kept too, as a refund due. */
  async recordEvenIfUnknown(money: Money): Promise<PaymentOutcome> {
    return (await this.record(money)) ?? this.closed.record(null, this.ids.next(), money);
  }

  /** Undefined if there is no such payment. */
  async refund(paymentId: string, restock: boolean): Promise<Settlement | undefined> {
    const [stored] = await selectRecords(this.database, PAYMENT, 'id = ?', [BigInt(paymentId)]);
    if (!stored) return undefined;
    const saleId = stored.saleId as string | null;
    const isOpen = saleId !== null && (await readLedger(this.database, saleId))?.state === 'open';
    const answer =
      isOpen && (await this.ledger.run(saleId, REFUND, [stored.record.orderId, paymentId, restock ? 1 : '']));
    if (!answer) return this.closed.refund(saleId, paymentId, restock);
    const [paymentRecord, orderRecord] = answer.values;
    if (!paymentRecord) throw new Unavailable('the payment is in MySQL, but not in Redis');
    return this.committed(answer, paymentRecord, orderRecord!);
  }

  /** A provider's refund names only its own reference. Oldest first. */
  async withReference(provider: string, reference: string): Promise<PaymentRecord[]> {
    const rows = await selectRecords(this.database, PAYMENT, 'reference = ? AND provider = ? ORDER BY id LIMIT 100', [
      reference,
      provider,
    ]);
    return rows.map(({ record }) => record);
  }

  async list(query: PaymentsQuery): Promise<Page<PaymentView>> {
    const where = new Conditions()
      .and('id < ?', idCursorOf(query))
      .and('sale_id = ?', query.saleId)
      .and('status = ?', query.status)
      .and('reference = ?', query.reference)
      .and('created_at >= ?', timeMs(query.from))
      .and('created_at < ?', timeMs(query.to));
    const clause = `${where.sql} ORDER BY id DESC LIMIT ${limitOf(query) + 1}`;
    const rows = await selectRecords(this.database, PAYMENT, clause, where.values);
    return pageOf(
      rows,
      query,
      ({ record }) => [record.id],
      ({ saleId, record }) => paymentView(saleId, record),
    );
  }

  /** Repeats wait too, since one that only Redis knows can still be lost. The row is read back, since it may be parked. */
  private async committed(answer: Answer, paymentRecord: string, orderRecord: string): Promise<Settlement> {
    const payment = PAYMENT.decode(paymentRecord);
    if (answer.changeCount > 0) this.gate.noteChange(answer.saleId);
    await this.ledger.untilStored(answer);
    const rows = await this.database.query('SELECT 1 FROM payments WHERE id = ? AND version >= ?', [
      BigInt(payment.id),
      payment.version,
    ]);
    if (rows.length === 0) throw new Unavailable('MySQL has rejected a payment; the audit lists it');
    return { saleId: answer.saleId, payment, order: ORDER.decode(orderRecord) };
  }
}
