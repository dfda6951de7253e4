import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import { Database } from '../../database/database.js';
import type { PaymentRecord } from '../../ledger/records/payment-record.js';
import { inKeyOrder, keyOfReference, type Reference } from '../settlement.js';
import { deletedAmong } from '../tombstones.js';
import { ProviderRefund, RefundReport } from './refund-report.entity.js';
import { type Reports, shopReportId } from './reported-total.js';

// Alipay reports no refund that fails, so there the shop's total can only rise, and needs no time.
const PROVIDERS_WITH_FAILURES = new Set(['stripe', 'wechat']);

/** `amount` of a payment's `total` has gone back. Refunds with different ids add up, and one id counts its highest amount. */
export interface ReportedRefund {
  reference: string;
  refundId: string;
  amount: number;
  total: number;
  /** Only from Stripe, in seconds. */
  madeAt?: number;
}

/** Without `madeAt`, it counts from its arrival. */
export type FailedRefund = Omit<ReportedRefund, 'total'>;

export interface RefundNotice extends Reference {
  refund?: ReportedRefund;
  failure?: FailedRefund;
}

type ReportsOf = (reference: Reference) => Reports;

/** Keeps what providers and the shop say about refunds, in whatever order it comes. */
@Injectable()
export class RefundReports {
  private readonly database: Database;

  constructor({ reserved }: Database) {
    this.database = reserved;
  }

  /** What is said of a payment that has been deleted is dropped. */
  async keepNotices(notices: RefundNotice[]): Promise<void> {
    const telling = notices.filter(({ refund, failure }) => refund ?? failure);
    const deleted = await deletedAmong(this.database, telling);
    const kept = telling.filter((notice) => !deleted.has(keyOfReference(notice)));
    const reportsOf = await this.read(kept.filter(({ failure }) => failure && failure.madeAt === undefined));
    const reports: Omit<RefundReport, 'createdAt'>[] = [];
    const refunds: unknown[][] = [];
    for (const { provider, reference, refund, failure } of kept) {
      if (failure) {
        const madeAt = failure.madeAt ?? latestSecond(reportsOf({ provider, reference })) + 1;
        reports.push({ provider, reference, kind: 'failure', id: failure.refundId, amount: failure.amount, madeAt });
      }
      if (!refund) continue;
      const { refundId, amount, total, madeAt } = refund;
      if (madeAt !== undefined) reports.push({ provider, reference, kind: 'total', id: `${amount}`, amount, madeAt });
      refunds.push([provider, reference, refundId, amount, total, Date.now()]);
    }
    await this.keep(reports);
    if (refunds.length === 0) return;
    await this.database.execute(
      `INSERT INTO provider_refunds (provider, reference, refund_id, amount, total, created_at) VALUES ?
       ON DUPLICATE KEY UPDATE amount = GREATEST(amount, VALUES(amount))`,
      [inKeyOrder(refunds, 3)],
    );
  }

  keepShopTotals(totals: { payment: PaymentRecord; total: number }[], reportsOf: ReportsOf): Promise<void> {
    return this.keep(
      totals
        .filter(({ payment }) => PROVIDERS_WITH_FAILURES.has(payment.provider))
        .map(({ payment, total }) => ({
          provider: payment.provider,
          reference: payment.reference,
          kind: 'shop',
          id: shopReportId(payment, total),
          amount: total,
          madeAt: latestSecond(reportsOf(payment)),
        })),
    );
  }

  async dropShopTotal(payment: PaymentRecord, total: number): Promise<void> {
    if (!PROVIDERS_WITH_FAILURES.has(payment.provider)) return;
    await this.database.execute(
      "DELETE FROM refund_reports WHERE provider = ? AND reference = ? AND kind = 'shop' AND id = ?",
      [payment.provider, payment.reference, shopReportId(payment, total)],
    );
  }

  /** Those of which a provider has reported a refund or a dispute. */
  async reportedAmong<T extends Reference>(references: T[]): Promise<T[]> {
    if (references.length === 0) return [];
    const keys = references.map(({ provider, reference }) => [provider, reference]);
    const rows = await this.database.query<Reference>(
      `SELECT provider, reference FROM provider_refunds WHERE (provider, reference) IN (?)
       UNION ALL SELECT provider, reference FROM provider_disputes WHERE (provider, reference) IN (?)`,
      [keys, keys],
    );
    const reported = new Set(rows.map(keyOfReference));
    return references.filter((reference) => reported.has(keyOfReference(reference)));
  }

  async read(references: Reference[]): Promise<ReportsOf> {
    const all = new Map(
      references.map((one): [string, Reports] => [keyOfReference(one), { refunds: [], history: [] }]),
    );
    if (references.length > 0) {
      const { manager } = this.database;
      const where = {
        provider: In([...new Set(references.map(({ provider }) => provider))]),
        reference: In(references.map(({ reference }) => reference)),
      };
      for (const row of await manager.findBy(ProviderRefund, where)) all.get(keyOfReference(row))?.refunds.push(row);
      for (const row of await manager.findBy(RefundReport, where)) all.get(keyOfReference(row))?.history.push(row);
    }
    return (reference) => all.get(keyOfReference(reference))!;
  }

  /** A refund fails once, however often that is said. A total counts from the last time that it was said. */
  private async keep(reports: Omit<RefundReport, 'createdAt'>[]): Promise<void> {
    if (reports.length === 0) return;
    const rows = reports.map((one) => [
      one.provider,
      one.reference,
      one.kind,
      one.id,
      one.amount,
      one.madeAt,
      Date.now(),
    ]);
    await this.database.execute(
      `INSERT INTO refund_reports (provider, reference, kind, id, amount, made_at, created_at) VALUES ?
       ON DUPLICATE KEY UPDATE
         made_at = IF(kind = 'failure', LEAST(made_at, VALUES(made_at)), GREATEST(made_at, VALUES(made_at)))`,
      [inKeyOrder(rows, 4)],
    );
  }
}

/** Now, or later if the provider's clock is ahead. */
function latestSecond({ history }: Reports): number {
  return Math.max(Math.floor(Date.now() / 1000), ...history.map(({ madeAt }) => madeAt));
}
