import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { PaymentHolds } from '../expiry/payment-holds.js';
import { isSnowflake } from '../http/validation/formats.js';
import { idCursorOf, limitOf, type Page, pageOf } from '../http/paging.js';
import { Ids } from '../ids/ids.js';
import { PAYMENT, type PaymentRecord } from '../ledger/records/payment-record.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import { type PaymentView, paymentView } from '../ledger/payment-view.js';
import { OrderFinder } from '../orders/order-finder.js';
import { within } from '../runtime/within.js';
import { ClosedPayments } from './closed-payments.js';
import { OpenPayments } from './open-payments.js';
import { paymentsMatching } from './payment-filters.js';
import type { PaymentsQuery } from './payment.dto.js';
import type { Money, PaymentOutcome } from './settlement.js';

// WeChat Pay waits five seconds for an answer. Holding the order takes some of them, and so does the network.
export const ANSWER_WITHIN_MS = 3500;

/** The one path that money takes. Whatever it returns, MySQL has committed. */
@Injectable()
export class Payments {
  constructor(
    private readonly finder: OrderFinder,
    private readonly open: OpenPayments,
    private readonly closed: ClosedPayments,
    private readonly database: Database,
    private readonly ids: Ids,
    private readonly holds: PaymentHolds,
  ) {}

  /** Goes round all handling of an authenticated payment. It ends in time, and if it fails the order waits for the repeat. */
  receive<T>(orderId: string, work: () => Promise<T>): Promise<T> {
    return this.holds.whilePaying(orderId, () => within(ANSWER_WITHIN_MS, 'a payment', work()));
  }

  /** Undefined if there is no such order, and then nothing is recorded. */
  async record(money: Money): Promise<PaymentOutcome | undefined> {
    const place = isSnowflake(money.orderId) ? await this.finder.locateWithMysql(money.orderId, 'payment') : undefined;
    if (!place) return undefined;
    const id = this.ids.next();
    const outcome = place.isOpen ? await this.open.record(place.saleId, id, money) : undefined;
    return outcome ?? this.closed.record(place.saleId, id, money);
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
}
