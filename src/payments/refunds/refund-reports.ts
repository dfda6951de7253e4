import { Injectable } from '@nestjs/common';
import type { Repository } from 'typeorm';
import { Database } from '../../database/database.js';
import { type PaymentRecord, refundedAmountOf } from '../../ledger/records/payment-record.js';
import { Batcher } from '../../runtime/batcher.js';
import { keyOfReference, PAYMENTS_PER_BATCH, type Reference } from '../settlement.js';
import { ProviderRefund } from './provider-refund.entity.js';
import { REPORT_KINDS, StripeReport } from './stripe-report.entity.js';

// WeChat Pay takes refunds for a year, and reports each part on its own.
const KEEP_MS = 400 * 86_400_000;

/** `amount` of a payment's `total` has gone back. Refunds with different ids add up, and one id counts its highest amount. */
export interface ReportedRefund {
  reference: string;
  refundId: string;
  amount: number;
  total: number;
  /** Only from Stripe, in seconds. */
  madeAt?: number;
}

export type FailedRefund = Required<Omit<ReportedRefund, 'total'>>;

type Report = Omit<StripeReport, 'createdAt'>;

/** Keeps what is said about refunds, in whatever order it comes, and works out how much of a payment has gone back. */
@Injectable()
export class RefundReports {
  private readonly database: Database;
  private readonly refunds: Repository<ProviderRefund>;
  private readonly stripeReports: Repository<StripeReport>;
  private readonly looks = new Batcher(PAYMENTS_PER_BATCH, (references: Reference[]) => this.haveRefunds(references));

  constructor({ reserved }: Database) {
    this.database = reserved;
    this.refunds = reserved.manager.getRepository(ProviderRefund);
    this.stripeReports = reserved.manager.getRepository(StripeReport);
  }

  async keepRefund(provider: string, { reference, refundId, amount, total, madeAt }: ReportedRefund): Promise<void> {
    if (madeAt !== undefined) await this.keep({ reference, kind: 'total', id: String(amount), amount, madeAt });
    await this.database.execute(
      `INSERT INTO provider_refunds (provider, reference, refund_id, amount, total, created_at) VALUES (?)
       ON DUPLICATE KEY UPDATE amount = GREATEST(amount, VALUES(amount))`,
      [[provider, reference, refundId, amount, total, Date.now()]],
    );
    await this.dropOld('provider_refunds');
  }

  keepFailure({ reference, refundId, amount, madeAt }: FailedRefund): Promise<void> {
    return this.keep({ reference, kind: 'failure', id: refundId, amount, madeAt });
  }

  /** It comes after all that is known, even if Stripe's clock is ahead. */
  async keepShopTotal(payment: PaymentRecord, amount: number): Promise<void> {
    if (payment.provider !== 'stripe') return;
    const latest = await this.stripeReports.maximum('madeAt', { reference: payment.reference });
    await this.keep({ ...shopKeyOf(payment, amount), amount, madeAt: Math.max(secondOf(Date.now()), latest ?? 0) });
  }

  hasRefund(reference: Reference): Promise<boolean> {
    return this.looks.add(reference);
  }

  /** The total that the payment should have next. Undefined if the reports say nothing new. */
  async nextTotalOf(payment: PaymentRecord): Promise<number | undefined> {
    const refunds = await this.refunds.findBy({ provider: payment.provider, reference: payment.reference });
    const charged = refunds[0]?.total ?? payment.amount;
    const most = refunds.reduce((sum, { amount }) => sum + amount, 0);
    // Also if it has failed since, so that the outcome is the same whichever notification came first.
    if (refunds.length > 0 && most >= charged && payment.status !== 'refunded' && !payment.refundFailed) {
      return payment.amount;
    }
    const present = refundedAmountOf(payment);
    const total =
      payment.provider === 'stripe'
        ? await this.stripeTotalOf(payment, charged)
        : Math.max(present, shareOf(payment, most, charged) ?? 0);
    return total === present ? undefined : total;
  }

  private async haveRefunds(references: Reference[]): Promise<boolean[]> {
    const rows = await this.database.query<Reference>(
      'SELECT provider, reference FROM provider_refunds WHERE (provider, reference) IN (?)',
      [references.map(({ provider, reference }) => [provider, reference])],
    );
    const refunded = new Set(rows.map(keyOfReference));
    return references.map((reference) => refunded.has(keyOfReference(reference)));
  }

  private async stripeTotalOf(payment: PaymentRecord, charged: number): Promise<number | undefined> {
    const reports = (await this.stripeReports.findBy({ reference: payment.reference })).flatMap((report): Report[] => {
      if (report.kind === 'shop') return report.id === shopKeyOf(payment, report.amount).id ? [report] : [];
      const amount =
        shareOf(payment, report.amount, charged) ?? (report.kind === 'failure' ? report.amount : undefined);
      return amount === undefined ? [] : [{ ...report, amount }];
    });
    const totals = reports.filter(({ kind }) => kind !== 'failure');
    if (payment.refundedAt !== null && !totals.some(({ amount }) => amount === payment.amount)) {
      // An older release has recorded this refund, and kept no report of it.
      const { amount } = payment;
      const report = { ...shopKeyOf(payment, amount), amount, madeAt: secondOf(payment.refundedAt) };
      await this.keep(report);
      return totalAfter([...reports, report]);
    }
    return totals.length > 0 ? totalAfter(reports) : undefined;
  }

  /** A refund fails once, however often that is said. A total counts from the last time that it was said. */
  private async keep({ reference, kind, id, amount, madeAt }: Report): Promise<void> {
    await this.database.execute(
      `INSERT INTO stripe_reports (reference, kind, id, amount, made_at, created_at) VALUES (?)
       ON DUPLICATE KEY UPDATE made_at = ${kind === 'failure' ? 'LEAST' : 'GREATEST'}(made_at, VALUES(made_at))`,
      [[reference, kind, id, amount, madeAt, Date.now()]],
    );
    await this.dropOld('stripe_reports');
  }

  private async dropOld(table: string): Promise<void> {
    await this.database.transaction((sql) =>
      sql.execute(`DELETE FROM ${table} WHERE created_at < ? LIMIT 100`, [Date.now() - KEEP_MS]),
    );
  }
}

function secondOf(timeMs: number): number {
  return Math.floor(timeMs / 1000);
}

function shopKeyOf({ id, reference }: PaymentRecord, amount: number): Pick<Report, 'reference' | 'kind' | 'id'> {
  return { reference, kind: 'shop', id: `${id} ${amount}` };
}

/** A charge of another size than the payment covers other things too, or is in another currency. Then a part says nothing. */
function shareOf(payment: PaymentRecord, amount: number, charged: number): number | undefined {
  return amount >= charged ? payment.amount : charged === payment.amount ? amount : undefined;
}

/** Stripe's total replaces what was before, the shop's only raises it, and a failure lowers it. */
function totalAfter(reports: Report[]): number {
  const rank = ({ kind }: Report): number => REPORT_KINDS.indexOf(kind);
  return reports
    .toSorted((a, b) => a.madeAt - b.madeAt || rank(a) - rank(b) || a.amount - b.amount)
    .reduce((total, { kind, amount }) => {
      if (kind === 'total') return amount;
      return kind === 'shop' ? Math.max(total, amount) : Math.max(0, total - amount);
    }, 0);
}
