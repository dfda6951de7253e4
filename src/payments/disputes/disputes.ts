import { Injectable } from '@nestjs/common';
import type { Dispute } from '../../client/resources.js';
import { Database } from '../../database/database.js';
import { Problem } from '../../http/problems/problem.js';
import { PAYMENT, type PaymentRecord } from '../../ledger/records/payment-record.js';
import { selectRecords, type Stored } from '../../ledger/records/stored-records.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { RefundStore } from '../refunds/refund-store.js';
import { MAX_PAYMENTS_OF_A_REFERENCE, MAX_PLANS, Refunds } from '../refunds/refunds.js';
import type { Reference, Settlement } from '../settlement.js';
import { deletedAmong } from '../tombstones.js';
import { planDispute, type ReportedDispute, reportedDisputeOf } from './dispute-rules.js';

type Outcome = Settlement & { isReplay: boolean };

/** The way of all disputes. They are rare, so each goes alone. Whatever is answered, MySQL has committed. */
@Injectable()
export class Disputes {
  constructor(
    private readonly database: Database,
    private readonly store: RefundStore,
    private readonly refunds: Refunds,
  ) {}

  /** On the shop's word, which replaces what was known. Undefined if there is no such payment. */
  async record(paymentId: string, status: Dispute['status'], amount?: number): Promise<Outcome | undefined> {
    const [stored] = await selectRecords(this.database.reserved, PAYMENT, 'id = ?', [BigInt(paymentId)]);
    if (!stored) return undefined;
    const max = stored.record.amount;
    if (amount !== undefined && amount > max) {
      throw Problem.invalidField('amount', `must be at most the payment's amount, ${max}`, 'above_payment', { max });
    }
    return this.change(stored, ({ dispute }) => ({ status, amount: amount ?? dispute?.amount ?? max }));
  }

  /** Stores a provider's word first, so that a payment that has not come yet will find it. Safe to repeat, in any order. */
  async takeReport(provider: string, report: ReportedDispute): Promise<void> {
    const { reference, disputeId, status, amount, currency } = report;
    if ((await deletedAmong(this.database.reserved, [{ provider, reference }])).size > 0) return;
    // A dispute only moves on through its stages.
    await this.database.reserved.execute(
      `INSERT INTO provider_disputes (provider, reference, dispute_id, status, amount, currency, created_at) VALUES (?)
       ON DUPLICATE KEY UPDATE status = IF(status = 'won' OR VALUES(status) = 'open', status, VALUES(status))`,
      [[provider, reference, disputeId, status, amount, currency, Date.now()]],
    );
    await this.applyReports({ provider, reference });
  }

  /** Brings the payments with this reference into line with what their provider has reported. */
  async applyReports(reference: Reference): Promise<void> {
    if ((await this.reportsOf(reference)).length === 0) return;
    let covered = 0;
    for (const stored of (await this.refunds.paymentsWith([reference])).slice(0, MAX_PAYMENTS_OF_A_REFERENCE)) {
      await this.change(stored, async (payment) =>
        reportedDisputeOf(payment, await this.reportsOf(reference), covered),
      );
      covered += stored.record.amount;
    }
  }

  private async reportsOf({ provider, reference }: Reference): Promise<ReportedDispute[]> {
    const rows = await this.database.reserved.query<Omit<ReportedDispute, 'amount'> & { amount: string }>(
      `SELECT reference, dispute_id AS disputeId, status, amount, currency FROM provider_disputes
       WHERE provider = ? AND reference = ?`,
      [provider, reference],
    );
    return rows.map((row) => ({ ...row, amount: Number(row.amount) }));
  }

  /** `decide` is given the payment as it is now, and is asked again if another change comes first. */
  private async change(
    { saleId, record }: Stored<PaymentRecord>,
    decide: (payment: PaymentRecord) => Dispute | undefined | Promise<Dispute | undefined>,
  ): Promise<Outcome | undefined> {
    for (let plans = 0; plans < MAX_PLANS; plans++) {
      const reading = await this.store.read(saleId, [record]);
      const payment = reading.refundables[0]?.payment;
      if (!payment) return undefined;
      const dispute = await decide(payment);
      const plan = dispute && planDispute(payment, dispute);
      const [settlement] = await this.store.carryOut(reading, [plan]);
      if (settlement instanceof Error || settlement instanceof Problem) throw settlement;
      if (settlement) return { ...settlement, isReplay: !plan };
    }
    throw new Unavailable('the payment keeps changing');
  }
}
