import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { ChangeSignal } from '../database/change-signal.js';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import type { SaleRecord } from '../ledger/records/records.js';
import { Log } from '../runtime/log.js';

const PAGE_ROWS = 5000;

/** The invitations of open sales. A rehearsal's count too. */
export const OF_OPEN_SALES = `ledgers l STRAIGHT_JOIN invitations i FORCE INDEX (by_sale)
  ON i.sale_id = l.sale_id WHERE l.in_redis = TRUE AND l.state = 'open'`;

interface List {
  /** Tells a sale from an earlier one with its id. */
  saleCreatedAt: number;
  idsByLookup: Map<string, number>;
  lastId: number;
}

/** Every process holds the invitations of the open sales, so that it can refuse the uninvited by itself. */
@Injectable()
export class InvitationLists implements OnModuleInit, OnApplicationShutdown {
  readonly signal: ChangeSignal;
  private readonly lists = new Map<string, List>();

  constructor(
    private readonly database: Database,
    log: Log,
  ) {
    // After a restore of MySQL ids are used again, so all is read anew.
    this.signal = new ChangeSignal('invitations', (afterVersion) => this.catchUp(afterVersion === 0), database, log);
  }

  onModuleInit(): Promise<void> {
    return this.signal.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.signal.stop();
  }

  /** The ids of a sale's invitations, by their lookup. */
  of(saleId: string, sale: SaleRecord): ReadonlyMap<string, number> | undefined {
    const list = this.lists.get(saleId);
    return list?.saleCreatedAt === sale.createdAt ? list.idsByLookup : undefined;
  }

  /** Runs `write` in a transaction, and resolves once every process has the result. It says whether it changed a row. */
  change(write: (sql: Sql) => Promise<boolean>): Promise<void> {
    return this.signal.change(write);
  }

  async forgetClosedSales(): Promise<void> {
    for (const [saleId, list] of this.lists) {
      const open = await this.database.query("SELECT 1 FROM ledgers WHERE sale_id = ? AND state = 'open'", [saleId]);
      if (open.length === 0 && this.lists.get(saleId) === list) this.lists.delete(saleId);
    }
  }

  private async catchUp(readsAll: boolean): Promise<void> {
    const stored = await this.database.query<{ saleId: string; createdAt: string; count: string; lastId: string }>(
      `SELECT c.sale_id AS saleId, s.created_at AS createdAt, c.count, c.lastId
       FROM (SELECT l.sale_id, COUNT(*) AS count, MAX(i.id) AS lastId FROM ${OF_OPEN_SALES} GROUP BY l.sale_id) c
       JOIN sales s ON s.sale_id = c.sale_id`,
    );
    const saleIds = new Set(stored.map(({ saleId }) => saleId));
    for (const saleId of this.lists.keys()) if (!saleIds.has(saleId)) this.lists.delete(saleId);
    for (const { saleId, createdAt, count, lastId } of stored) {
      const saleCreatedAt = Number(createdAt);
      const known = this.lists.get(saleId);
      if (!readsAll && known?.saleCreatedAt === saleCreatedAt) {
        // Ids only rise. So the new ones are at the end, and after them only a deletion leaves the counts apart.
        await this.readOn(saleId, known, Number(lastId));
        if (known.idsByLookup.size === Number(count) && known.lastId === Number(lastId)) continue;
      }
      const list = { saleCreatedAt, idsByLookup: new Map<string, number>(), lastId: 0 };
      await this.readOn(saleId, list, Number(lastId));
      this.lists.set(saleId, list);
    }
  }

  private async readOn(saleId: string, list: List, untilId: number): Promise<void> {
    while (list.lastId < untilId) {
      const rows = await this.database.query<{ id: string; lookup: string }>(
        `SELECT id, lookup FROM invitations FORCE INDEX (by_sale) WHERE sale_id = ? AND id > ? AND id <= ?
         ORDER BY id LIMIT ${PAGE_ROWS}`,
        [saleId, list.lastId, untilId],
      );
      if (rows.length === 0) return;
      for (const { id, lookup } of rows) list.idsByLookup.set(lookup, Number(id));
      list.lastId = Number(rows.at(-1)!.id);
      await this.signal.report();
    }
  }
}
