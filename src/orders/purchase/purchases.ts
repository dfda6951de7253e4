import { Injectable } from '@nestjs/common';
import { Settings } from '../../config/settings.js';
import { LoadShedder } from '../../http/crowd/load-shedder.js';
import { Problem } from '../../http/problems/problem.js';
import { Ids } from '../../ids/ids.js';
import { Ledger } from '../../ledger/ledger.js';
import { saleScript } from '../../ledger/sale-script.js';
import { Batcher } from '../../runtime/batcher.js';
import type { Soon } from '../../runtime/soon.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Gate } from './gate.js';
import type { Lease } from './lease.js';
import type { Purchase, PurchaseOutcome } from './purchase.js';
import { refusalUnder } from './refusals-from-memory.js';
import { outcomesOf, type Reservation, reservationOf } from './reserve-protocol.js';
import { Screening } from './screening.js';

// A batch keeps Redis busy for a millisecond or two.
const BATCH_ORDERS = 256;
const USUAL_TEXT_LENGTH = 2048;
// Behind a long queue a few turns more are nothing to a buyer, and they fill the batch.
const TURNS_BEHIND_LONG_QUEUE = 4;

const RESERVE = saleScript(import.meta.url, 'reserve');
const HUNG_UP = Problem.unavailable('The caller closed its side of the connection, so nothing was bought.');
const MYSQL_DOWN = new Unavailable('MySQL is down, and ORDER_ACK needs it');

/** The way of a purchase: the gate may refuse it, Redis decides it in a batch, and `ORDER_ACK` says when it is answered. */
@Injectable()
export class Purchases {
  private readonly batcher = new Batcher<Reservation, PurchaseOutcome>(
    BATCH_ORDERS,
    (batch, saleId) => this.decideUnlessHungUp(saleId, batch),
    { sizeOf, schedule: (dispatch) => this.afterTurns(1, dispatch) },
  );

  constructor(
    private readonly gate: Gate,
    private readonly screening: Screening,
    private readonly ledger: Ledger,
    private readonly ids: Ids,
    private readonly shedder: LoadShedder,
    private readonly settings: Settings,
  ) {}

  /** A refusal that the gate can give comes at once, without a promise. */
  buy(purchase: Purchase): Soon<PurchaseOutcome> {
    const lease = this.gate.current(purchase.saleId);
    if (lease) return this.buyUnder(lease, purchase, 'running');
    return this.gate
      .renew(purchase.saleId)
      .then((fresh) => this.buyUnder(fresh, purchase, isOver(fresh) ? 'over' : 'running'));
  }

  /** A `newer` lease is running, and was asked for after the request came. */
  private buyUnder(lease: Lease, purchase: Purchase, age: 'over' | 'running' | 'newer'): Soon<PurchaseOutcome> {
    const { definition } = lease;
    // The sale may have been created since, and its rules are not known.
    if (!definition) return age === 'over' ? this.buyUnderNewerLease(purchase) : { kind: 'no_sale' };
    const eligibility = this.screening.eligibilityOf(purchase, definition.sale);
    const refusal = age !== 'over' && refusalUnder(lease, definition, purchase, eligibility, age === 'newer');
    if (refusal === 'ask_again') return this.buyUnderNewerLease(purchase);
    if (refusal) return this.screening.concluded(refusal, purchase, eligibility);
    if (!this.ledger.canAcknowledge) throw MYSQL_DOWN;
    const orderIds = purchase.items.map(() => this.ids.next());
    const fromMs = eligibility.fromMs > definition.sale.startsAt ? eligibility.fromMs : undefined;
    const reservation = reservationOf(orderIds, purchase, eligibility.objection, fromMs, eligibility.person);
    const outcome = this.batcher.add(reservation, purchase.saleId);
    if (definition.sale.personKey === null) return outcome;
    return outcome.then((decided) =>
      'orders' in decided ? decided : this.screening.concluded(decided, purchase, eligibility),
    );
  }

  private async buyUnderNewerLease(purchase: Purchase): Promise<PurchaseOutcome> {
    const fresh = await this.gate.renewSoon(purchase.saleId);
    return this.buyUnder(fresh, purchase, fresh.definition && isOver(fresh) ? 'over' : 'newer');
  }

  /** After one turn, a hang-up that came right behind its request has been seen. */
  private afterTurns(turns: number, dispatch: () => void): void {
    this.shedder.atNextTurn(() =>
      this.shedder.isQueueLong && turns < TURNS_BEHIND_LONG_QUEUE ? this.afterTurns(turns + 1, dispatch) : dispatch(),
    );
  }

  /** The order of one who has hung up would hold its stock until it expired, and nobody would know of it. */
  private async decideUnlessHungUp(saleId: string, batch: Reservation[]): Promise<Soon<PurchaseOutcome>[]> {
    const isWanted = batch.map(({ purchase }) => purchase.connection?.readable !== false);
    const wanted = batch.filter((_, at) => isWanted[at]);
    const outcomes = (wanted.length > 0 ? await this.decide(saleId, wanted) : []).values();
    return isWanted.map((is) => (is ? outcomes.next().value! : Promise.reject(HUNG_UP)));
  }

  /** Returns once Redis has decided, so that the next batch goes there while MySQL commits this one. */
  private async decide(saleId: string, batch: Reservation[]): Promise<Soon<PurchaseOutcome>[]> {
    const needsMysql = this.settings.orderAck === 'mysql';
    const args = [this.settings.maxBacklog, batch.map(({ text }) => text).join('\n'), Number(needsMysql)];
    const answer = await this.ledger.run(saleId, RESERVE, args, needsMysql ? 'caller' : 'job');
    if (!answer) {
      const kind = (await this.gate.renew(saleId)).definition ? 'ended' : 'no_sale';
      return batch.map(() => ({ kind }));
    }
    const { outcomes, changes } = outcomesOf(batch, answer);
    let stored: Promise<unknown> | undefined;
    return outcomes.map((outcome, at) => {
      const { buyerId, items } = batch[at]!.purchase;
      if (outcome.kind === 'created') this.gate.noteWinner(saleId, buyerId);
      if (outcome.kind === 'sold_out') this.gate.noteSoldOut(saleId, outcome.sku ?? items[0]!.sku);
      if (!needsMysql || !('orders' in outcome)) return outcome;
      return (stored ??= this.ledger.untilStored(answer, changes)).then(() => outcome);
    });
  }
}

/** Long metadata counts as further orders, and each order of a cart gets a copy of it. */
function sizeOf({ purchase, text }: Reservation): number {
  return purchase.items.length * Math.ceil(text.length / USUAL_TEXT_LENGTH);
}

/** A closed sale stays closed however late its lease came. */
function isOver({ status, definition, untilMs }: Lease): boolean {
  return performance.now() >= untilMs && !(status === 'closed' && definition);
}
