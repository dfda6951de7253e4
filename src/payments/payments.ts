import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { PaymentHolds } from '../expiry/payment-holds.js';
import { isSnowflake } from '../http/formats.js';
import { idCursorOf, limitOf, type Page, pageOf } from '../http/paging.js';
import { Ids } from '../ids/ids.js';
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
import { within } from '../runtime/within.js';
import { ClosedPayments } from './closed-payments.js';
import { paymentsMatching } from './payment-filters.js';
import type { PaymentsQuery } from './payment.dto.js';
import { type Money, newPayment, type PaymentOutcome, repeatKind, type Settlement } from './settlement.js';

// WeChat Pay waits five seconds for an answer, and holding the order takes some of them.
export const ANSWER_WITHIN_MS = 4000;

const PAY = saleScript(import.meta.url, 'pay');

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
    private readonly holds: PaymentHolds,
  ) {}

  /** Goes round all handling of an authenticated payment. It ends in time, and if it fails the order waits for the repeat. */
  receive<T>(orderId: string, work: () => Promise<T>): Promise<T> {
    return this.holds.whilePaying(orderId, () => within(ANSWER_WITHIN_MS, 'a payment', work()));
  }

  /** Undefined if there is no such order, and then nothing is recorded. */
  async record(money: Money): Promise<PaymentOutcome | undefined> {
    const place = isSnowflake(money.orderId) ? await this.finder.locateWithMysql(money.orderId) : undefined;
    if (!place) return undefined;
    const id = this.ids.next();
    const args = [PAYMENT.encode(newPayment(id, money, 0)), money.isOneTotal ? 1 : '', money.isLive ? 1 : ''];
    const answer = place.isOpen ? await this.ledger.run(place.saleId, PAY, args) : undefined;
    if (!answer) return this.closed.record(place.saleId, id, money);

    const [outcome, ...records] = answer.values;
    if (outcome === 'no_order') throw new Unavailable('the order was found, and then was gone from Redis');
    const settlement = await this.settlementOf(answer, records);
    return { ...settlement, kind: outcome === 'recorded' ? outcome : repeatKind(settlement.payment, money) };
  }

  /** For a provider's notification: money that names no known order is kept too, as a refund due. */
  async recordEvenIfUnknown(money: Money): Promise<PaymentOutcome> {
    return (await this.record(money)) ?? this.closed.record(null, this.ids.next(), money);
  }

  /** A provider's refund names only its own reference. Oldest first. */
  async withReference(provider: string, reference: string): Promise<PaymentRecord[]> {
    const rows = await selectRecords(
      this.database.reserved,
      PAYMENT,
      'reference = ? AND provider = ? ORDER BY id LIMIT 100',
      [reference, provider],
    );
    return rows.map(({ record }) => record);
  }

  async list(query: PaymentsQuery): Promise<Page<PaymentView>> {
    const where = paymentsMatching(query).and('id < ?', idCursorOf(query));
    const clause = `${where.sql} ORDER BY id DESC LIMIT ${limitOf(query) + 1}`;
    const rows = await selectRecords(this.database, PAYMENT, clause, where.values);
    return pageOf(
      rows,
      query,
      ({ record }) => [record.id],
      ({ saleId, record }) => paymentView(saleId, record),
    );
  }

  /** From a script that answered with a payment's record and its order's. */
  async settlementOf(answer: Answer, [paymentRecord, orderRecord]: string[]): Promise<Settlement> {
    const payment = PAYMENT.decode(paymentRecord!);
    await this.untilCommitted(answer, payment);
    return { saleId: answer.saleId, payment, order: ORDER.decode(orderRecord!) };
  }

  /** Repeats wait too, since one that only Redis knows can still be lost. The row is read back, since it may be parked. */
  async untilCommitted(answer: Answer, payment: PaymentRecord): Promise<void> {
    if (answer.changeCount > 0) this.gate.noteChange(answer.saleId);
    await this.ledger.untilStored(answer);
    const rows = await this.database.query('SELECT 1 FROM payments WHERE id = ? AND version >= ?', [
      BigInt(payment.id),
      payment.version,
    ]);
    if (rows.length === 0) throw new Unavailable('MySQL has rejected a payment; the audit lists it');
  }
}
