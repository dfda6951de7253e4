import { Injectable } from '@nestjs/common';
import { Bans } from '../bans/bans.js';
import { Settings } from '../config/settings.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import { PaymentHolds } from '../expiry/payment-holds.js';
import { isSnowflake } from '../http/validation/formats.js';
import { Ids } from '../ids/ids.js';
import { Ledger } from '../ledger/ledger.js';
import { PAYMENT } from '../ledger/records/payment-record.js';
import { ORDER } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { OrderFinder, type OrderPlace } from '../orders/order-finder.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Batcher, inGroups } from '../runtime/batcher.js';
import { Unavailable } from '../runtime/unavailable.js';
import { within } from '../runtime/within.js';
import { recordClosed } from './closed-payments.js';
import { Commits, REJECTED } from './commits.js';
import { firstReportsOf } from './providers/first-reports.js';
import { type Notice, referenceIn } from './providers/provider.js';
import { RefundReports } from './refunds/refund-reports.js';
import { Refunds } from './refunds/refunds.js';
import {
  isNotified,
  type Money,
  newPayment,
  PAYMENTS_PER_BATCH,
  type PaymentOutcome,
  repeatKind,
} from './settlement.js';

// WeChat Pay waits five seconds for an answer. Holding the order takes some of them, and so does the network.
const ANSWER_WITHIN_MS = 3500;

const PAY = saleScript(import.meta.url, 'pay');

/** Money on its way through a batch. If something must be found out first, it joins a later batch with the answer. */
interface Arrival {
  money: Money;
  /** A provider has told of it before, so there is nothing to record. */
  isKnown?: boolean;
  /** Of its order. Null if a search has found none. */
  place?: OrderPlace | null;
  /** Matters only to a payment that would revive its order. */
  isBuyerBanned?: boolean;
}

/** Undefined if nothing was recorded: the shop named no order of ours, or a provider told of money that is known. */
type Outcome = PaymentOutcome | undefined;

/**
 * The way of all money. A provider's route comes in at `takeNotice`, the shop's at `record`, and
 * `recordBatch` takes it from there to MySQL. Whatever is answered, MySQL has committed.
 */
@Injectable()
export class Payments {
  private readonly batcher = new Batcher<Arrival, Outcome>(PAYMENTS_PER_BATCH, (batch) => this.recordBatch(batch));

  constructor(
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    private readonly finder: OrderFinder,
    private readonly commits: Commits,
    private readonly clock: RedisClock,
    private readonly refunds: Refunds,
    private readonly reports: RefundReports,
    private readonly holds: PaymentHolds,
    private readonly bans: Bans,
    private readonly ids: Ids,
    private readonly settings: Settings,
  ) {}

  /** Acts on a genuine notification, or fails before the provider stops waiting. */
  async takeNotice(provider: string, notice: Notice): Promise<'accepted' | 'test_money'> {
    const { paid, refund, failure, dispute, isTest = false } = notice;
    // Before the hold, so that test money keeps no real order from expiring.
    if (isTest && !(await within(ANSWER_WITHIN_MS, 'a look-up', this.takesTestMoney(provider, notice)))) {
      return 'test_money';
    }
    const money: Money | undefined = paid && { provider, notifiedAs: isTest ? 'test' : 'live', ...paid };
    const act = async (): Promise<Outcome> => {
      const outcome = money && (await this.batcher.add({ money }));
      const reference = (refund ?? failure ?? dispute)?.reference;
      if (reference !== undefined) await this.refunds.takeNotice({ provider, reference, refund, failure, dispute });
      return outcome;
    };
    await (money ? this.holdingOrder(money, act()) : within(ANSWER_WITHIN_MS, 'a refund', act()));
    return 'accepted';
  }

  /** Money on the shop's word. */
  record(money: Money): Promise<Outcome> {
    return this.holdingOrder(money, this.batcher.add({ money }));
  }

  /** It ends in time, and if it fails the order waits for the repeat. */
  private holdingOrder(money: Money, work: Promise<Outcome>): Promise<Outcome> {
    return this.holds.whilePaying(money, within(ANSWER_WITHIN_MS, 'a payment', work));
  }

  private async recordBatch(batch: Arrival[]): Promise<Promise<Outcome>[]> {
    if (!this.monitor.isUp) throw new Unavailable('MySQL is down');

    // 1. One reference of a provider is one payment, and its first notification says for which order.
    const firsts = await firstReportsOf(
      this.database.reserved,
      batch.map(({ money }) => money),
    );

    // 2. MySQL knows the sale of all but the newest orders.
    const orderIds = firsts.flatMap((money) => money?.orderId ?? []).filter(isSnowflake);
    const places = await this.finder.placesInMysql(this.database.reserved, orderIds);
    const arrivals = batch.map(({ money: told, place, isBuyerBanned }, at): Arrival => {
      const money = firsts[at] ?? told;
      return { money, place: places.get(money.orderId) ?? place, isKnown: !firsts[at], isBuyerBanned };
    });

    const openSaleOf = ({ place, isKnown }: Arrival): string | undefined =>
      !isKnown && place?.isOpen ? place.saleId : undefined;

    return inGroups(arrivals, openSaleOf, async (group, saleId): Promise<Promise<Outcome>[]> => {
      // 3. One script decides all payments of an open sale: each buys its order, or is a refund due.
      const lines = saleId && group.map((arrival) => lineOf(this.ids.next(), arrival)).join('\n');
      const answer = lines && (await this.ledger.run(saleId, PAY, [lines], 'caller'));
      if (!answer) return this.recordWithoutScript(group);
      const [results, changes] = answer.values;
      const decisions = results!.split('\n').map((result) => result.split('\r'));
      const payments = decisions.map(([, payment, order]) => (order ? PAYMENT.decode(payment!) : undefined));

      // 4. One commit stores them. Repeats wait too, since one that only Redis knows can still be lost.
      const decided = payments.filter((payment) => payment !== undefined);
      const rejected = await this.commits.waitFor(answer, decided, changes);

      // 5. A refund or a dispute may have overtaken its payment. Each is stored before the other is looked for, so one finds both.
      const reported = await this.reports.reportedAmong(group.map(({ money }) => money).filter(isNotified));

      return group.map(async (arrival, at): Promise<Outcome> => {
        const { money } = arrival;
        const [verdict, buyerId, order] = decisions[at] ?? [];
        const payment = payments[at];
        // The script stops when its answer is full.
        if (verdict === undefined) return this.batcher.add(arrival);
        if (verdict === 'ask_ban') return this.batcher.add({ ...arrival, isBuyerBanned: this.bans.has(buyerId!) });
        if (!payment) throw new Unavailable('the order was found, and then was gone from Redis');
        if (rejected.includes(payment)) throw REJECTED;
        if (reported.includes(money)) await this.refunds.applyEarlierReports(money);
        const kind = verdict === 'recorded' ? verdict : repeatKind(payment, money);
        return { kind, saleId, payment, order: ORDER.decode(order!) };
      });
    });
  }

  private async recordWithoutScript(group: Arrival[]): Promise<Promise<Outcome>[]> {
    // The first notification of known money may have been cut short before its last step.
    const reported = await this.reports.reportedAmong(group.flatMap(({ isKnown, money }) => (isKnown ? money : [])));
    return group.map(async (arrival) => {
      if (!arrival.isKnown) return this.recordOutsideRedis(arrival);
      if (reported.includes(arrival.money)) await this.refunds.applyEarlierReports(arrival.money);
      return undefined;
    });
  }

  /** The order is too new for MySQL to know, or its sale has closed, or there is no such order. */
  private async recordOutsideRedis(arrival: Arrival): Promise<Outcome> {
    const { money, place } = arrival;
    if (place === undefined && isSnowflake(money.orderId)) {
      const found = await this.finder.locateWithMysql(money.orderId, 'payment');
      return this.batcher.add({ ...arrival, place: found ?? null });
    }
    // A provider has the buyer's money whichever order it names, so that is kept as a refund due.
    if (!place && !isNotified(money)) return undefined;
    const outcome = await recordClosed(this.ledger, this.clock, place?.saleId ?? null, this.ids.next(), money);
    if ((await this.reports.reportedAmong([money].filter(isNotified))).length > 0)
      await this.refunds.applyEarlierReports(money);
    return outcome;
  }

  private async takesTestMoney(provider: string, notice: Notice): Promise<boolean> {
    const { paid } = notice;
    if (this.settings.acceptsTestPayments) return true;
    if (paid) return isSnowflake(paid.orderId) && (await this.finder.read(paid.orderId))?.order.test === true;
    return this.refunds.isOfTests({ provider, reference: referenceIn(notice) });
  }
}

/** As pay.lua reads it. */
function lineOf(id: string, { money, isBuyerBanned }: Arrival): string {
  const ban = isBuyerBanned === undefined ? '' : isBuyerBanned ? 'b' : 'n';
  const flags = (money.isOneTotal ? 't' : '') + (money.notifiedAs === 'live' ? 'l' : '') + ban;
  return `${flags}\t${PAYMENT.encode(newPayment(id, money, 0))}`;
}
