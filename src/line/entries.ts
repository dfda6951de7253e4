import { Injectable } from '@nestjs/common';
import type { Entry } from '../client/resources.js';
import { Settings } from '../config/settings.js';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import type { BuyerCaller } from '../http/caller.js';
import { isName, MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { cursorOf, limitOf, type Page, pageOf } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import { ENTRY, type SaleRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import type { Answer } from '../ledger/sale-store.js';
import { selectEncoded } from '../ledger/records/stored-records.js';
import { Gate } from '../orders/purchase/gate.js';
import { refusalOf } from '../orders/purchase/purchase.js';
import { problemOf } from '../orders/purchase/purchase-replies.js';
import { Screening } from '../orders/purchase/screening.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Challenges } from '../room/challenges/challenges.js';
import { CHALLENGE_FAILED } from '../room/room-problems.js';
import { NO_SALE, Sales } from '../sales/sales.js';
import { newSalt, rankOf } from './draw-rank.js';
import { entryView } from './entry-view.js';
import type { EntriesQuery, NewEntry } from './entry.dto.js';

const MAX_WAITING = 2_000_000;

const ENTER = saleScript(import.meta.url, 'enter');
const WITHDRAW = saleScript(import.meta.url, 'withdraw');
const REMOVE = saleScript(import.meta.url, 'remove-entry');
const READ = saleScript(import.meta.url, 'read-entries');

export const NO_ENTRY = Problem.notFound('entry');
const REFUSALS: Record<string, Problem | undefined> = {
  no_line: new Problem('invalid_state', 'This sale keeps no line.'),
  other_entry: new Problem('invalid_state', 'The buyer has another entry in this sale.'),
  challenge_failed: CHALLENGE_FAILED,
  on_sale: new Problem('invalid_state', 'This item is on sale: buy it.'),
  other_salt: Problem.unavailable('The entry has just been changed.'),
  line_full: new Problem('invalid_state', `The line is full: ${MAX_WAITING} are waiting.`),
};

/** Each buyer's one entry in a sale. What cannot be done is thrown as a `Problem`. */
@Injectable()
export class Entries {
  constructor(
    private readonly ledger: Ledger,
    private readonly sales: Sales,
    private readonly gate: Gate,
    private readonly screening: Screening,
    private readonly challenges: Challenges,
    private readonly database: Database,
    private readonly clock: RedisClock,
    private readonly settings: Settings,
  ) {}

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
    const limits = [fromMs > sale.startsAt ? fromMs : 0, this.settings.maxBacklog, MAX_WAITING];
    const enterWith = (entrySalt: string): Promise<Answer | undefined> => {
      const place = [buyerId, sku, quantity, lineSku, rankOf(sale.seed, lineSku, buyerId, entrySalt)];
      const shown = person ? JSON.stringify(person) : '';
      return this.ledger.run(saleId, ENTER, [...place, objection, ...limits, entrySalt, Number(isSimulated), shown]);
    };
    let answer = status === 'closed' ? undefined : await enterWith(salt.toLowerCase());
    // A script cannot work out an HMAC.
    if (answer?.values[0] === 'other_salt') answer = await enterWith(answer.values[1] ?? '');
    if (!answer) throw problemOf({ kind: sale.visibility === 'hidden' ? 'no_sale' : 'ended' }, this.clock);

    const [outcome = '', detail = '', position] = answer.values;
    if (outcome !== 'created' && outcome !== 'replayed') {
      const refusal = this.screening.concluded(refusalOf(outcome, detail), buyer, eligibility);
      throw REFUSALS[outcome] ?? problemOf(refusal, this.clock.of(saleId));
    }
    await this.ledger.untilAcknowledged(answer);
    return { entry: entryView(saleId, detail, position), isReplay: outcome === 'replayed' };
  }

  async find(saleId: string, buyerId: string): Promise<Entry | undefined> {
    const answer = await this.ledger.run(saleId, READ, [buyerId]);
    const [record, position] = answer?.values ?? (await this.stored(saleId, buyerId));
    return record ? entryView(saleId, record, position) : undefined;
  }

  async withdraw(saleId: string, buyerId: string): Promise<Entry> {
    const answer = await this.ledger.run(saleId, WITHDRAW, [buyerId]);
    const [record] = answer?.values ?? (await this.stored(saleId, buyerId));
    if (!record) throw NO_ENTRY;
    const entry = entryView(saleId, record);
    if (entry.state === 'ordered')
      throw new Problem('invalid_state', 'The entry has become an order. Cancel that instead.');
    if (answer) await this.ledger.untilAcknowledged(answer);
    return entry;
  }

  async remove(saleId: string, buyerId: string): Promise<Entry> {
    const answer = await this.ledger.run(saleId, REMOVE, [buyerId]);
    const [record] = answer?.values ?? (await this.stored(saleId, buyerId));
    if (!record) throw NO_ENTRY;
    const entry = entryView(saleId, record);
    if (entry.reason !== 'removed') throw new Problem('invalid_state', 'Only a waiting entry can be removed.');
    // The draw is published from MySQL, and a lost Redis must not bring the entry back.
    if (answer) await this.ledger.untilStored(answer);
    return entry;
  }

  /** Newest first. MySQL picks the page, and Redis says how each entry stands now. */
  async list(saleId: string, query: EntriesQuery): Promise<Page<Entry>> {
    const [createdAt, buyerId] = cursorOf(query, Number.isSafeInteger, (part) => isName(part, MAX_BUYER_ID_LENGTH));
    const { reading } = await this.sales.get(saleId);
    // The newest entries should show, but behind a long backlog an older list is better than none.
    if (reading) await this.ledger.untilStored(reading).catch(() => undefined);
    const where = new Conditions()
      .and('sale_id = ?', saleId)
      .and('sku = ?', query.sku)
      .and('state = ?', query.state)
      .and('created_at <= ? AND (created_at < ? OR buyer_id < ?)', createdAt, createdAt, buyerId);
    const clause = `${where.sql} ORDER BY created_at DESC, buyer_id DESC LIMIT ${limitOf(query) + 1}`;
    const rows = await selectEncoded(this.database, ENTRY, clause, where.values, 'FORCE INDEX (newest)');
    const records = rows.map(({ record }) => record);
    const now =
      (await this.ledger.run(saleId, READ, [records.map((record) => ENTRY.keyOf(record)).join('\n')]))?.values ?? [];
    return pageOf(
      [...records.entries()],
      query,
      ([, record]) => [ENTRY.decode(record).createdAt, ENTRY.keyOf(record)],
      ([at, record]) => entryView(saleId, now[2 * at] || record, now[2 * at + 1]),
    );
  }

  /** With a room, the ticket has asked for it already. */
  private async meetsChallenge(saleId: string, sale: SaleRecord, buyerId: string, solution?: string): Promise<boolean> {
    if (sale.challenge === 'off' || sale.room) return true;
    return this.challenges.isSolved(sale.challenge, { saleId, saleCreatedAt: sale.createdAt, buyerId }, solution);
  }

  private async stored(saleId: string, buyerId: string): Promise<string[]> {
    const rows = await selectEncoded(this.database, ENTRY, 'sale_id = ? AND buyer_id = ?', [saleId, buyerId]);
    return rows.map(({ record }) => record);
  }
}
