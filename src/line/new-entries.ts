import { Injectable } from '@nestjs/common';
import type { Entry } from '../client/resources.js';
import { Settings } from '../config/settings.js';
import type { BuyerCaller } from '../http/caller.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import type { SaleRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { Gate } from '../orders/purchase/gate.js';
import { problemOf } from '../orders/purchase/purchase-replies.js';
import { refusalOf } from '../orders/purchase/purchase.js';
import { Screening } from '../orders/purchase/screening.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Challenges } from '../room/challenges/challenges.js';
import { CHALLENGE_FAILED } from '../room/room-problems.js';
import { Batcher } from '../runtime/batcher.js';
import type { Soon } from '../runtime/soon.js';
import { NO_SALE } from '../sales/sales.js';
import { newSalt, rankOf } from './draw-rank.js';
import { entryView } from './entry-view.js';
import type { NewEntry } from './entry.dto.js';

const ENTRIES_PER_BATCH = 256;
const MAX_WAITING = 2_000_000;

const ENTER = saleScript(import.meta.url, 'enter');

const REFUSALS: Record<string, Problem | undefined> = {
  no_line: new Problem('invalid_state', 'This sale keeps no line.'),
  other_entry: new Problem('invalid_state', 'The buyer has another entry in this sale.'),
  challenge_failed: CHALLENGE_FAILED,
  on_sale: new Problem('invalid_state', 'This item is on sale: buy it.'),
  other_salt: Problem.unavailable('The entry has just been changed.'),
  line_full: new Problem('invalid_state', `The line is full: ${MAX_WAITING} are waiting.`),
};

/** One result of enter.lua. Undefined if the sale has closed. */
type Decision = [outcome: string, detail: string, position?: string] | undefined;

/** The way of an entry: the buyer is screened, Redis decides it in a batch, and `ORDER_ACK` says when it is answered. */
@Injectable()
export class NewEntries {
  private readonly batcher = new Batcher<string, Decision>(ENTRIES_PER_BATCH, (batch, saleId) =>
    this.decide(saleId, batch),
  );

  constructor(
    private readonly ledger: Ledger,
    private readonly gate: Gate,
    private readonly screening: Screening,
    private readonly challenges: Challenges,
    private readonly clock: RedisClock,
    private readonly settings: Settings,
  ) {}

  /** A refusal is thrown as a `Problem`. */
  async enter(
    saleId: string,
    { buyerId, claims }: Pick<BuyerCaller, 'buyerId' | 'claims'>,
    { sku, quantity = 1, location, code, pass, solution, salt = newSalt() }: NewEntry,
    { isSimulated = false } = {},
  ): Promise<{ entry: Entry; isReplay: boolean }> {
    const { definition, status } = this.gate.current(saleId) ?? (await this.gate.renew(saleId));
    if (!definition) throw NO_SALE;
    const { sale, items } = definition;
    const buyer = { saleId, buyerId, claims, code, pass, location, byShop: false, isSimulated };
    const eligibility = this.screening.eligibilityOf(buyer, sale);
    const { objection: found, fromMs, person } = eligibility;
    const fails = !found && !isSimulated && !(await this.meetsChallenge(saleId, sale, buyerId, solution));
    const objection = found ?? (fails ? 'challenge_failed' : '');
    const lineSku = items.get(sku)?.stockOf ?? sku;
    const terms = [
      objection,
      fromMs > sale.startsAt ? fromMs : 0,
      Number(isSimulated),
      person && JSON.stringify(person),
    ];
    const enterWith = (entrySalt: string): Promise<Decision> => {
      const rank = rankOf(sale.seed, lineSku, buyerId, entrySalt);
      return this.batcher.add([buyerId, sku, quantity, lineSku, entrySalt, rank, ...terms].join('\t'), saleId);
    };
    let decision = status === 'closed' ? undefined : await enterWith(salt.toLowerCase());
    // A script cannot work out an HMAC.
    if (decision?.[0] === 'other_salt') decision = await enterWith(decision[1]);
    if (!decision) throw problemOf({ kind: sale.visibility === 'hidden' ? 'no_sale' : 'ended' }, this.clock);

    const [outcome, detail, position] = decision;
    if (isEntered(outcome)) return { entry: entryView(saleId, detail, position), isReplay: outcome === 'replayed' };
    const refusal = this.screening.concluded(refusalOf(outcome, detail), buyer, eligibility);
    throw REFUSALS[outcome] ?? problemOf(refusal, this.clock.of(saleId));
  }

  /** Returns once Redis has decided, so that the next batch goes there while MySQL commits this one. */
  private async decide(saleId: string, batch: string[]): Promise<Soon<Decision>[]> {
    const needsMysql = this.settings.orderAck === 'mysql';
    const args = [this.settings.maxBacklog, MAX_WAITING, batch.join('\n'), Number(needsMysql)];
    const answer = await this.ledger.run(saleId, ENTER, args, needsMysql ? 'caller' : 'job');
    if (!answer) return batch.map(() => undefined);
    const [results, changes] = answer.values;
    let stored: Promise<unknown> | undefined;
    return results!.split('\n').map((result) => {
      const decision = result.split('\r') as NonNullable<Decision>;
      if (!needsMysql || !isEntered(decision[0])) return decision;
      return (stored ??= this.ledger.untilStored(answer, changes)).then(() => decision);
    });
  }

  /** With a room, the ticket has asked for it already. */
  private meetsChallenge(saleId: string, sale: SaleRecord, buyerId: string, solution?: string): Soon<boolean> {
    if (sale.challenge === 'off' || sale.room) return true;
    return this.challenges.isSolved(sale.challenge, { saleId, saleCreatedAt: sale.createdAt, buyerId }, solution);
  }
}

function isEntered(outcome: string): boolean {
  return outcome === 'created' || outcome === 'replayed';
}
