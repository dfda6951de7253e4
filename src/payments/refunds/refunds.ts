import { Injectable } from '@nestjs/common';
import { Problem } from '../../http/problems/problem.js';
import { refundedAmountOf } from '../../ledger/records/payment-record.js';
import { Batcher, inGroups } from '../../runtime/batcher.js';
import { Unavailable } from '../../runtime/unavailable.js';
import type { ShopDispute } from '../disputes/dispute-rules.js';
import { keyOfReference, PAYMENTS_PER_BATCH, type Reference, type Settlement } from '../settlement.js';
import { type RefundNotice, RefundReports } from './refund-reports.js';
import { type ShopRefund, totalAskedFor } from './refund-rules.js';
import { type PaymentPlace, RefundStore } from './refund-store.js';
import { reportedTotalOf } from './reported-total.js';
import { faultOfTask, planTask, shopTotalOf, type Task } from './tasks.js';

// A plan is made again only when another change to the same payment or its orders came first.
const MAX_PLANS = 50;
// The shop may have recorded one reference on several orders.
const MAX_PAYMENTS_OF_A_REFERENCE = 100;

/** A provider's word stands for a task for each payment with its reference. */
type ProviderCall = { notice: RefundNotice; isAboutDispute: boolean };
type PaymentCall = { paymentId: string; task: Task; plansMade: number };
type Call = ProviderCall | PaymentCall;

type Target = PaymentCall & { place: PaymentPlace };

/** Undefined if there is no such payment. */
type Outcome = (Settlement & { isReplay: boolean }) | undefined;

/**
 * The way of all refunds and disputes. The shop's routes come in at `record` and `recordDispute`, a provider's at
 * `takeNotice`, and `changeBatch` takes them from there to MySQL. Whatever is answered, MySQL has committed.
 */
@Injectable()
export class Refunds {
  private readonly batcher = new Batcher<Call, Outcome>(PAYMENTS_PER_BATCH, (batch) => this.changeBatch(batch));

  constructor(
    private readonly store: RefundStore,
    private readonly reports: RefundReports,
  ) {}

  record(paymentId: string, refund: ShopRefund): Promise<Outcome> {
    return this.batcher.add({ paymentId, task: { kind: 'refund', refund }, plansMade: 0 });
  }

  /** The shop's word replaces what was known. */
  recordDispute(paymentId: string, dispute: ShopDispute): Promise<Outcome> {
    return this.batcher.add({ paymentId, task: { kind: 'dispute', dispute }, plansMade: 0 });
  }

  /** Stores what it says, and brings the payments with its reference into line with all reports. Safe to repeat, in any order. */
  async takeNotice(notice: RefundNotice): Promise<void> {
    await this.batcher.add({ notice, isAboutDispute: notice.dispute !== undefined });
  }

  /** For a payment whose dispute or refunds were reported before it. */
  async applyEarlierReports({ provider, reference }: Reference): Promise<void> {
    for (const isAboutDispute of [true, false])
      await this.batcher.add({ notice: { provider, reference }, isAboutDispute });
  }

  /** Whether there is a payment with this reference, and none of real money. */
  async isOfTests(reference: Reference): Promise<boolean> {
    const places = (await this.store.placesOf([], [reference])).filter(
      ({ provider }) => provider === reference.provider,
    );
    return places.length > 0 && places.every(({ test }) => test);
  }

  private async changeBatch(batch: Call[]): Promise<Promise<Outcome>[]> {
    // 1. What providers say is stored first, so that a payment that has not come yet will find it.
    const notices = batch.flatMap((call) => ('notice' in call ? call.notice : []));
    await this.reports.keepNotices(notices);

    // 2. MySQL knows the sale of each payment.
    const paymentIds = batch.flatMap((call) => ('paymentId' in call ? call.paymentId : []));
    const targetsOfCalls = targetsOf(batch, await this.store.placesOf(paymentIds, notices));

    const ofClosedSales: Promise<unknown>[] = [];
    const outcomes = inGroups(
      targetsOfCalls.flat(),
      ({ place }) => place.saleId,
      (group) => {
        const changing = this.changeSale(group);
        if (!group[0]!.place.isOpen) ofClosedSales.push(changing);
        return changing;
      },
    );
    const answers = targetsOfCalls.map(async ({ length }) => (await Promise.all(outcomes.splice(0, length)))[0]);
    // Nobody listens for their failures until this returns.
    void Promise.allSettled(answers);
    // A closed sale's transactions take turns. Waiting for them makes the next batch larger, and not the queue longer.
    await Promise.allSettled(ofClosedSales);
    return answers;
  }

  private async changeSale(targets: Target[]): Promise<Promise<Outcome>[]> {
    // 3. The payments are read as they are now, with their orders, and after that what was reported of them.
    const reading = await this.store.read(targets.map(({ place }) => place));
    const { refundables } = reading;
    const reportsOf = await this.reports.read(refundables.flatMap((one) => one?.payment ?? []));

    // 4. The rules make a plan for each payment that is to change.
    const faults = refundables.map((one, at) => one && faultOfTask(targets[at]!.task, one));
    const sound = refundables.map((one, at) => (faults[at] ? undefined : one));
    const plans = sound.map((one, at) => one && planTask(targets[at]!.task, one, reportsOf(one.payment)));
    // First, or an older notification that comes meanwhile would lower the total again.
    const shopTotals = sound.flatMap((one, at) => (one && shopTotalOf(targets[at]!.task, one.payment)) ?? []);
    await this.reports.keepShopTotals(shopTotals, reportsOf);

    // 5. One script and one commit carry them out, except where a payment has changed since step 3.
    const settlements = await this.store.carryOut(reading, plans);

    // 6. A report that came meanwhile may have found its payment unchanged, and nothing to do. So the reports are read again.
    const looksAgain = plans.map((plan, at) => plan && targets[at]!.task.kind === 'reported_refunds');
    const laterReportsOf = await this.reports.read(plans.flatMap((plan, at) => (looksAgain[at] ? plan!.payment : [])));

    return targets.map(async ({ paymentId, task, plansMade }, at): Promise<Outcome> => {
      // A reading stops when it is full.
      if (at >= refundables.length) return this.batcher.add({ paymentId, task, plansMade });
      const [payment, fault, settlement] = [refundables[at]?.payment, faults[at], settlements[at]];
      if (!payment) return undefined;
      if (fault && task.kind === 'refund' && plansMade > 0) {
        // It has lost a race after its total was kept, which must not count at the provider's next word.
        const total = totalAskedFor(payment, task.refund) ?? 0;
        if (total > refundedAmountOf(payment)) await this.reports.dropShopTotal(payment, total);
      }
      if (fault) throw fault;
      if (settlement instanceof Error || settlement instanceof Problem) throw settlement;
      const isBehind =
        settlement && looksAgain[at] && reportedTotalOf(settlement.payment, laterReportsOf(payment)) !== undefined;
      if (settlement && !isBehind) return { isReplay: !plans[at], ...settlement };
      if (plansMade >= MAX_PLANS) throw new Unavailable('the payment keeps changing');
      return this.batcher.add({ paymentId, task, plansMade: plansMade + 1 });
    });
  }
}

/** For each call, the payments that it is about. `places` come oldest first. */
function targetsOf(batch: Call[], places: PaymentPlace[]): Target[][] {
  const byId = new Map(places.map((place) => [place.id, place]));
  const byReference = new Map<string, PaymentPlace[]>();
  for (const place of places) {
    if (!byReference.get(keyOfReference(place))?.push(place)) byReference.set(keyOfReference(place), [place]);
  }
  return batch.map((call): Target[] => {
    if ('paymentId' in call) return byId.has(call.paymentId) ? [{ ...call, place: byId.get(call.paymentId)! }] : [];
    let coveredBefore = 0;
    return (byReference.get(keyOfReference(call.notice)) ?? []).slice(0, MAX_PAYMENTS_OF_A_REFERENCE).map((place) => {
      const task: Task = call.isAboutDispute
        ? { kind: 'reported_dispute', coveredBefore }
        : { kind: 'reported_refunds' };
      coveredBefore += place.amount;
      return { paymentId: place.id, task, plansMade: 0, place };
    });
  });
}
