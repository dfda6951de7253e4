import { Injectable } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { Problem } from '../../http/problems/problem.js';
import { PAYMENT, type PaymentRecord, refundedAmountOf } from '../../ledger/records/payment-record.js';
import { selectRecords, type Stored } from '../../ledger/records/stored-records.js';
import { Batcher, inGroups } from '../../runtime/batcher.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { PAYMENTS_PER_BATCH, type Reference, type Settlement } from '../settlement.js';
import { type RefundNotice, RefundReports } from './refund-reports.js';
import { callDigestOf, faultOf, isRepeat, planRefund, type ShopRefund } from './refund-rules.js';
import { RefundStore } from './refund-store.js';
import { reportedTotalOf } from './reported-total.js';

// A plan is made again only when another change to the same payment or its orders came first.
export const MAX_PLANS = 50;
// The shop may have recorded one reference on several orders.
export const MAX_PAYMENTS_OF_A_REFERENCE = 100;

/** One payment to bring up to date: by the shop's `refund`, or without one by its provider's reports. */
interface Task {
  paymentId: string;
  refund?: ShopRefund;
  plansMade: number;
}

/** A notice stands for a task for each payment with its reference. */
type Call = Task | RefundNotice;

type Outcome = Settlement & { isReplay: boolean };

/**
 * The way of all refunds. The shop's route comes in at `record`, a provider's at `applyReports`, and `refundBatch` takes
 * them from there to MySQL. Whatever is answered, MySQL has committed.
 */
@Injectable()
export class Refunds {
  private readonly batcher = new Batcher<Call, Outcome | undefined>(PAYMENTS_PER_BATCH, (batch) =>
    this.refundBatch(batch),
  );

  constructor(
    private readonly database: Database,
    private readonly store: RefundStore,
    private readonly reports: RefundReports,
  ) {}

  /** Undefined if there is no such payment. */
  record(paymentId: string, refund: ShopRefund): Promise<Outcome | undefined> {
    return this.batcher.add({ paymentId, refund, plansMade: 0 });
  }

  /** Stores what these say, if anything, and brings the payments with their references into line with all reports. Safe to repeat. */
  async applyReports(notices: RefundNotice[]): Promise<void> {
    await Promise.all(notices.map((notice) => this.batcher.add(notice)));
  }

  /** Oldest first. */
  async paymentsWith(references: Reference[]): Promise<Stored<PaymentRecord>[]> {
    if (references.length === 0) return [];
    return selectRecords(this.database.reserved, PAYMENT, 'reference IN (?) AND provider IN (?) ORDER BY id', [
      references.map(({ reference }) => reference),
      [...new Set(references.map(({ provider }) => provider))],
    ]);
  }

  private async refundBatch(batch: Call[]): Promise<Promise<Outcome | undefined>[]> {
    // 1. What providers say is stored first, so that a payment that has not come yet will find it.
    const notices = batch.filter((call) => 'reference' in call);
    await this.reports.keepNotices(notices);

    // 2. MySQL knows the sale of each payment.
    const ids = batch.flatMap((call) => ('paymentId' in call ? BigInt(call.paymentId) : []));
    const byId = ids.length === 0 ? [] : await selectRecords(this.database.reserved, PAYMENT, 'id IN (?)', [ids]);
    const byReference = await this.paymentsWith(notices);
    const targetsOfCalls = batch.map((call): (Stored<PaymentRecord> & { task: Task })[] =>
      'paymentId' in call
        ? byId.filter(({ record }) => record.id === call.paymentId).map((stored) => ({ ...stored, task: call }))
        : byReference
            .filter(({ record }) => record.reference === call.reference && record.provider === call.provider)
            .slice(0, MAX_PAYMENTS_OF_A_REFERENCE)
            .map((stored) => ({ ...stored, task: { paymentId: stored.record.id, plansMade: 0 } })),
    );

    const outcomes = inGroups(
      targetsOfCalls.flat(),
      ({ saleId }): string | null => saleId,
      async (group, saleId): Promise<Promise<Outcome | undefined>[]> => {
        // 3. The payments are read as they are now, with their orders, and after that what was reported of them.
        const reading = await this.store.read(
          saleId,
          group.map(({ record }) => record),
        );
        const { refundables } = reading;
        const reportsOf = await this.reports.read(refundables.flatMap((one) => one?.payment ?? []));

        // 4. The rules make a plan for each payment that is to change.
        const shopTotals: { payment: PaymentRecord; total: number }[] = [];
        const plans = refundables.map((refundable, at) => {
          const { refund } = group[at]!.task;
          if (!refundable || (refund && faultOf(refundable, refund))) return undefined;
          const { payment } = refundable;
          if (!refund) {
            const total = reportedTotalOf(payment, reportsOf(payment));
            return total === undefined ? undefined : planRefund(refundable, { total });
          }
          if (isRepeat(payment, refund)) return undefined;
          const refundedAmount = totalAskedFor(payment, refund);
          const total = Math.max(refundedAmount ?? 0, refundedAmountOf(payment));
          if (refundedAmount === total) shopTotals.push({ payment, total });
          return planRefund(refundable, { ...refund, total, callDigest: callDigestOf(refund) });
        });
        // First, or an older notification that comes meanwhile would lower the total again.
        await this.reports.keepShopTotals(shopTotals, reportsOf);

        // 5. One script and one commit carry them out, except where a payment has changed since step 3.
        const settlements = await this.store.carryOut(reading, plans);

        return group.map(async ({ task }, at) => {
          // A reading stops when it is full.
          if (at >= refundables.length) return this.batcher.add(task);
          const refundable = refundables[at];
          if (!refundable) return undefined;
          const fault = task.refund && faultOf(refundable, task.refund);
          if (fault && task.plansMade > 0) {
            // It has lost a race after its total was kept, which must not count at the provider's next word.
            const total = totalAskedFor(refundable.payment, task.refund!) ?? 0;
            if (total > refundedAmountOf(refundable.payment))
              await this.reports.dropShopTotal(refundable.payment, total);
          }
          if (fault) throw fault;
          const settlement = settlements[at];
          if (settlement instanceof Error || settlement instanceof Problem) throw settlement;
          // After a change on a provider's word it looks again, since more reports may have come.
          if (settlement && (task.refund || !plans[at])) return { ...settlement, isReplay: !plans[at] };
          if (task.plansMade >= MAX_PLANS) throw new Unavailable('the payment keeps changing');
          return this.batcher.add({ ...task, plansMade: task.plansMade + 1 });
        });
      },
    );
    return targetsOfCalls.map(async ({ length }) => (await Promise.all(outcomes.splice(0, length)))[0]);
  }
}

/** Undefined if the call is about goods alone. */
function totalAskedFor({ amount }: PaymentRecord, { refundedAmount, returns }: ShopRefund): number | undefined {
  return refundedAmount ?? (returns ? undefined : amount);
}
