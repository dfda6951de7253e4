import { Injectable } from '@nestjs/common';
import type { Invitation } from '../client/resources.js';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { idCursorOf, limitOf, type Page, pageById, type PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { lockLedger } from '../ledger/ledger-rows.js';
import { Ledger } from '../ledger/ledger.js';
import { CLOSED } from '../sales/sale-rules.js';
import { Sales } from '../sales/sales.js';
import { InvitationLists, OF_OPEN_SALES } from './invitation-lists.js';
import { selectInvitations } from './invitation-rows.js';
import { generatedCodes, type Invitee, inviteesOf, MAX_INVITATIONS } from './invitees.js';
import { shortHash } from './person.js';

// Every process holds them, at about 80 bytes each.
const MAX_IN_OPEN_SALES = 2_000_000;
const ROWS_PER_INSERT = 2000;

export interface Addition {
  added: number;
  isReplay: boolean;
}

/** Adds, lists and deletes a sale's invitations. A change is answered once every process has it. */
@Injectable()
export class Invitations {
  constructor(
    private readonly lists: InvitationLists,
    private readonly sales: Sales,
    private readonly ledger: Ledger,
    private readonly database: Database,
  ) {}

  /** Those that the sale has already stay as they are, so it is safe to repeat. */
  async add(saleId: string, invitees: Invitee[]): Promise<Addition> {
    const added = await this.insert(saleId, () => Promise.resolve(invitees));
    return { added, isReplay: added === 0 };
  }

  async generate(saleId: string, count: number, retryKey: string): Promise<Addition> {
    const key = shortHash(retryKey);
    const batch = `${key} ${count}`;
    const invitees = await inviteesOf(generatedCodes(count));
    const unlessRepeated = async (sql: Sql): Promise<Invitee[]> => {
      const [earlier] = await sql.query<{ batch: string }>(
        'SELECT batch FROM invitations FORCE INDEX (by_sale) WHERE sale_id = ? AND LEFT(batch, ?) = ? LIMIT 1',
        [saleId, key.length, key],
      );
      if (earlier && earlier.batch !== batch)
        throw new Problem('idempotency_conflict', 'This Idempotency-Key was used to generate another count.');
      return earlier ? [] : invitees;
    };
    return { added: count, isReplay: (await this.insert(saleId, unlessRepeated, batch)) === 0 };
  }

  /** For a rehearsal, in which all of them are unused. */
  async copy(fromSaleId: string, toSaleId: string): Promise<void> {
    const invitees: Invitee[] = [];
    for (let afterId = 0n; ;) {
      const rows = await this.database.query<Invitee & { id: string }>(
        `SELECT id, lookup, code, buyer_id AS buyerId FROM invitations FORCE INDEX (by_sale)
         WHERE sale_id = ? AND id > ? ORDER BY id LIMIT ${ROWS_PER_INSERT}`,
        [fromSaleId, afterId],
      );
      if (rows.length === 0) break;
      invitees.push(...rows);
      afterId = BigInt(rows.at(-1)!.id);
    }
    if (invitees.length > 0) await this.add(toSaleId, invitees);
  }

  async list(saleId: string, query: PageQuery): Promise<Page<Invitation>> {
    const afterId = idCursorOf(query) ?? 0n;
    const { reading } = await this.sales.get(saleId);
    // The latest use should show, but behind a long backlog an older list is better than none.
    if (reading) await this.ledger.untilStored(reading).catch(() => undefined);
    return pageById(await selectInvitations(this.database, saleId, afterId, limitOf(query) + 1), query);
  }

  /** False if there was none. */
  async remove(saleId: string, id: string): Promise<boolean> {
    await this.sales.get(saleId);
    return this.deleteWhere('sale_id = ? AND id = ?', [saleId, BigInt(id)]);
  }

  /** In all sales. */
  async removeBuyer(buyerId: string): Promise<void> {
    const rows = await this.database.query('SELECT 1 FROM invitations WHERE buyer_id = ? LIMIT 1', [buyerId]);
    if (rows.length > 0) await this.deleteWhere('buyer_id = ?', [buyerId]);
  }

  private async deleteWhere(clause: string, values: unknown[]): Promise<boolean> {
    let isDeleted = false;
    await this.lists.change(async (sql) => {
      isDeleted = (await sql.execute(`DELETE FROM invitations WHERE ${clause}`, values)).affectedRows > 0;
      return isDeleted;
    });
    return isDeleted;
  }

  /** All or none. `pick` runs while no other change can. Gives how many were new. */
  private async insert(
    saleId: string,
    pick: (sql: Sql) => Promise<Invitee[]>,
    batch: string | null = null,
  ): Promise<number> {
    if ((await this.sales.get(saleId)).status === 'closed') throw CLOSED;
    let added = 0;
    await this.lists.change(async (sql) => {
      const invitees = await pick(sql);
      const before = await countOf(sql, 'invitations WHERE sale_id = ?', saleId);
      for (let at = 0; at < invitees.length; at += ROWS_PER_INSERT) {
        const rows = invitees
          .slice(at, at + ROWS_PER_INSERT)
          .map(({ lookup, code, buyerId }) => [saleId, lookup, code, buyerId, batch]);
        await sql.execute(
          'INSERT INTO invitations (sale_id, lookup, code, buyer_id, batch) VALUES ? ON DUPLICATE KEY UPDATE lookup = lookup',
          [rows],
        );
      }
      const after = await countOf(sql, 'invitations WHERE sale_id = ?', saleId);
      if (after > MAX_INVITATIONS) throw tooMany(MAX_INVITATIONS, 'this sale', 'too_many_invitations');
      if ((await countOf(sql, OF_OPEN_SALES)) > MAX_IN_OPEN_SALES)
        throw tooMany(MAX_IN_OPEN_SALES, 'all open sales together', 'too_many_open_invitations');
      // Last, since the sale's flushes wait for this lock.
      if ((await lockLedger(sql, saleId))?.state !== 'open') throw CLOSED;
      added = after - before;
      return added > 0;
    });
    return added;
  }
}

async function countOf(sql: Sql, rows: string, ...values: unknown[]): Promise<number> {
  return Number((await sql.query<{ count: string }>(`SELECT COUNT(*) AS count FROM ${rows}`, values))[0]?.count);
}

function tooMany(max: number, whom: string, code: string): Problem {
  return Problem.invalidField('body', `would give ${whom} more than ${max} invitations`, code, { max });
}
