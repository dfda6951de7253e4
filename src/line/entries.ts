import { Injectable } from '@nestjs/common';
import type { Entry } from '../client/resources.js';
import { Conditions } from '../database/conditions.js';
import { Database } from '../database/database.js';
import { isName, MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { cursorOf, limitOf, type Page, pageOf } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import { ENTRY } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { selectEncoded } from '../ledger/records/stored-records.js';
import { Sales } from '../sales/sales.js';
import { entryView } from './entry-view.js';
import type { EntriesQuery } from './entry.dto.js';

const WITHDRAW = saleScript(import.meta.url, 'withdraw');
const REMOVE = saleScript(import.meta.url, 'remove-entry');
const READ = saleScript(import.meta.url, 'read-entries');

export const NO_ENTRY = Problem.notFound('entry');

/** Reads and ends entries, of which a buyer has one in a sale. What cannot be done is thrown as a `Problem`. */
@Injectable()
export class Entries {
  constructor(
    private readonly ledger: Ledger,
    private readonly sales: Sales,
    private readonly database: Database,
  ) {}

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

  private async stored(saleId: string, buyerId: string): Promise<string[]> {
    const rows = await selectEncoded(this.database, ENTRY, 'sale_id = ? AND buyer_id = ?', [saleId, buyerId]);
    return rows.map(({ record }) => record);
  }
}
