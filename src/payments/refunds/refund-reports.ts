import { Injectable } from '@nestjs/common';
import { format } from 'mysql2';
import { Database } from '../../database/database.js';
import type { PaymentRecord } from '../../ledger/records/payment-record.js';
import type { ReportedDispute } from '../disputes/dispute-rules.js';
import { inKeyOrder, keyOfReference, type Reference } from '../settlement.js';
import { deletedAmong } from '../tombstones.js';
import { type RefundHistory, type RefundReport, shopReportId } from './reported-total.js';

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
  dispute?: ReportedDispute;
}

export interface ShopTotal {
  payment: PaymentRecord;
  total: number;
}

/** All that is stored about one reference. */
export interface Reports extends RefundHistory {
  disputes: ReportedDispute[];
}

type ReportsOf = (reference: Reference) => Reports;
type Row = (string | number)[];

const KEEP_REFUNDS = `INSERT INTO provider_refunds (provider, reference, refund_id, amount, total, created_at) VALUES ?
  ON DUPLICATE KEY UPDATE amount = GREATEST(amount, VALUES(amount))`;
// A refund fails once, however often that is said. A total counts from the last time that it was said.
const KEEP_HISTORY = `INSERT INTO refund_reports (provider, reference, kind, id, amount, made_at, created_at) VALUES ?
  ON DUPLICATE KEY UPDATE
    made_at = IF(kind = 'failure', LEAST(made_at, VALUES(made_at)), GREATEST(made_at, VALUES(made_at)))`;
// A dispute only moves on through its stages.
const KEEP_DISPUTES = `INSERT INTO provider_disputes (provider, reference, dispute_id, status, amount, currency, created_at)
  VALUES ? ON DUPLICATE KEY UPDATE status = IF(status = 'won' OR VALUES(status) = 'open', status, VALUES(status))`;

// A row comes as one text, since the driver pays for each value. None of them holds a tab.
const READ = [
  ['provider_refunds', "'refund', refund_id, amount, total"],
  ['refund_reports', 'kind, id, amount, made_at'],
  ['provider_disputes', "'dispute', dispute_id, amount, currency, status"],
].map(([table, values]) => `SELECT CONCAT_WS('\\t', provider, reference, ${values}) AS line FROM ${table}`);

/** Keeps what providers say about refunds and disputes, and the shop about refunds, in whatever order it comes. */
@Injectable()
export class RefundReports {
  private readonly database: Database;

  constructor({ reserved }: Database) {
    this.database = reserved;
  }

  /** In one commit. What is said of a payment that has been deleted is dropped. */
  async keepNotices(notices: RefundNotice[]): Promise<void> {
    const telling = notices.filter(({ refund, failure, dispute }) => refund ?? failure ?? dispute);
    const deleted = await deletedAmong(this.database, telling);
    const kept = telling.filter((notice) => !deleted.has(keyOfReference(notice)));
    const reportsOf = await this.read(kept.filter(({ failure }) => failure && failure.madeAt === undefined));
    const [refunds, history, disputes]: [Row[], Row[], Row[]] = [[], [], []];
    const nowMs = Date.now();
    for (const { provider, reference, refund, failure, dispute } of kept) {
      if (refund) {
        const { refundId, amount, total, madeAt } = refund;
        refunds.push([provider, reference, refundId, amount, total, nowMs]);
        if (madeAt !== undefined) history.push([provider, reference, 'total', `${amount}`, amount, madeAt, nowMs]);
      }
      if (failure) {
        const madeAt = failure.madeAt ?? latestSecond(reportsOf({ provider, reference })) + 1;
        history.push([provider, reference, 'failure', failure.refundId, failure.amount, madeAt, nowMs]);
      }
      if (dispute) {
        const { disputeId, status, amount, currency } = dispute;
        disputes.push([provider, reference, disputeId, status, amount, currency, nowMs]);
      }
    }
    await this.commit([
      ...insertSql(KEEP_REFUNDS, refunds, 3),
      ...insertSql(KEEP_HISTORY, history, 4),
      ...insertSql(KEEP_DISPUTES, disputes, 3),
    ]);
  }

  keepShopTotals(totals: ShopTotal[], reportsOf: ReportsOf): Promise<void> {
    const rows = totals
      .filter(({ payment }) => PROVIDERS_WITH_FAILURES.has(payment.provider))
      .map(({ payment, total }) => {
        const madeAt = latestSecond(reportsOf(payment));
        return [payment.provider, payment.reference, 'shop', shopReportId(payment, total), total, madeAt, Date.now()];
      });
    return this.commit(insertSql(KEEP_HISTORY, rows, 4));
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
    const all = new Map<string, Reports>();
    for (const one of references) all.set(keyOfReference(one), { refunds: [], history: [], disputes: [] });
    for (const line of await this.linesOf(references)) {
      const [provider = '', reference = '', kind, id = '', amountText, detail = '', status] = line.split('\t');
      const [reports, amount] = [all.get(keyOfReference({ provider, reference })), Number(amountText)];
      if (kind === 'refund') {
        reports?.refunds.push({ refundId: id, amount, total: Number(detail) });
      } else if (kind === 'dispute') {
        reports?.disputes.push({ reference, disputeId: id, amount, currency: detail, status } as ReportedDispute);
      } else {
        reports?.history.push({ kind, id, amount, madeAt: Number(detail) } as RefundReport);
      }
    }
    return (reference) => all.get(keyOfReference(reference))!;
  }

  private async linesOf(references: Reference[]): Promise<string[]> {
    if (references.length === 0) return [];
    const where = format('WHERE provider IN (?) AND reference IN (?)', [
      [...new Set(references.map(({ provider }) => provider))],
      references.map(({ reference }) => reference),
    ]);
    const rows = await this.database.query<{ line: string }>(
      READ.map((read) => `${read} ${where}`).join(' UNION ALL '),
    );
    return rows.map(({ line }) => line);
  }

  private async commit(statements: string[]): Promise<void> {
    if (statements.length > 0) await this.database.commitAtOnce(statements);
  }
}

function insertSql(statement: string, rows: Row[], keyColumns: number): string[] {
  return rows.length === 0 ? [] : [format(statement, [inKeyOrder(rows, keyColumns)])];
}

/** Now, or later if the provider's clock is ahead. */
function latestSecond({ history }: Reports): number {
  return Math.max(Math.floor(Date.now() / 1000), ...history.map(({ madeAt }) => madeAt));
}
