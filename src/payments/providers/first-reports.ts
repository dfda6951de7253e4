import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { Batcher } from '../../runtime/batcher.js';
import { keyOfReference, type Money, PAYMENTS_PER_BATCH, type Reference } from '../settlement.js';

interface Row extends Reference {
  orderId: string;
  amount: string;
  adjustment: string;
  currency: string;
  isOneTotal: number;
}

/**
 * Recording is safe to repeat only for one order, and notices that arrive together may name several. So each of
 * them records what the first one said, which also finishes the work of a first one that was cut short.
 */
@Injectable()
export class FirstReports {
  private readonly batcher = new Batcher(PAYMENTS_PER_BATCH, (reports: Money[]) => this.keepAll(reports));

  constructor(private readonly database: Database) {}

  /** What to record. Undefined if the money is known, or was: it pays for nothing more, whichever order is named. */
  keep(report: Money): Promise<Money | undefined> {
    return this.batcher.add(report);
  }

  private async keepAll(reports: Money[]): Promise<(Money | undefined)[]> {
    const known = await this.knownOf(reports);
    const fresh = reports.filter((report) => !known.has(keyOfReference(report)));
    const firsts = new Map((await this.firstsOf(fresh)).map((row) => [keyOfReference(row), row]));
    return reports.map((report) => {
      const first = firsts.get(keyOfReference(report));
      if (!first) return undefined;
      const [amount, adjustment] = [Number(first.amount), Number(first.adjustment)];
      return { ...first, amount, adjustment, isOneTotal: first.isOneTotal === 1, isLive: report.isLive };
    });
  }

  private async knownOf(reports: Money[]): Promise<Set<string>> {
    const references = reports.map(({ reference }) => reference);
    const rows = await this.database.reserved.query<Reference>(
      `SELECT provider, reference FROM payments WHERE reference IN (?)
       UNION ALL SELECT provider, reference FROM payment_remnants WHERE reference IN (?)`,
      [references, references],
    );
    return new Set(rows.map(keyOfReference));
  }

  private async firstsOf(reports: Money[]): Promise<Row[]> {
    if (reports.length === 0) return [];
    // In the order of their keys, so that two writers do not deadlock.
    const rows = reports
      .toSorted((a, b) => Number(keyOfReference(a) > keyOfReference(b)) - Number(keyOfReference(a) < keyOfReference(b)))
      .map((one) => [
        one.provider,
        one.reference,
        one.orderId,
        one.amount,
        one.adjustment,
        one.currency,
        !!one.isOneTotal,
      ]);
    // Updating a part of the key changes nothing. IGNORE would also let a value be cut short.
    await this.database.reserved.execute(
      `INSERT INTO provider_payments (provider, reference, order_id, amount, adjustment, currency, is_one_total) VALUES ?
       ON DUPLICATE KEY UPDATE provider = provider`,
      [rows],
    );
    return this.database.reserved.query<Row>(
      `SELECT provider, reference, order_id AS orderId, amount, adjustment, currency, is_one_total AS isOneTotal
       FROM provider_payments WHERE (provider, reference) IN (?)`,
      [reports.map(({ provider, reference }) => [provider, reference])],
    );
  }
}
