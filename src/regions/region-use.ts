import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import { SALE } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { Slots } from '../runtime/slots.js';

// Each keeps a connection of the pool, while its work needs another.
const HOLDS_AT_ONCE = 4;

const READ_DEFINITION = saleScript(import.meta.url, 'read-definition');

/** Keeps an open sale from naming a missing region. A sale's change and a delete take turns on the region's row. */
@Injectable()
export class RegionUse {
  private readonly holds = new Slots(HOLDS_AT_ONCE);

  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
  ) {}

  /** Runs `work` if all the regions exist, and lets none be deleted until it is over. */
  async whileHeld<T>(regionIds: string[] | null | undefined, work: () => Promise<T>): Promise<T> {
    if (!regionIds?.length) return work();
    const [outcome] = await this.holds.run(() =>
      this.database.transaction(async (sql) => {
        await lockExisting(sql, regionIds);
        // Settled, so that a lock conflict inside `work` does not make this transaction run it again.
        return Promise.allSettled([work()]);
      }),
    );
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  }

  /** Throws if an open sale uses the region. None can begin to until the transaction of `sql` ends. */
  async requireUnused(sql: Sql, regionId: string): Promise<void> {
    await sql.query('SELECT 1 FROM regions WHERE id = ? FOR UPDATE', [regionId]);
    const saleId = await this.saleUsing(sql, regionId);
    if (saleId)
      throw new Problem('invalid_state', `The sale ${saleId} uses this region, and has not closed.`).coded(
        'region_in_use',
        { saleId },
      );
  }

  private async saleUsing(sql: Sql, regionId: string): Promise<string | undefined> {
    const open = await sql.query<{ sale_id: string; place: unknown }>(
      `SELECT sale_id, INSTR(region_ids, ?) AS place FROM ledgers JOIN sales USING (sale_id)
       WHERE in_redis = TRUE AND state = 'open'`,
      [JSON.stringify(regionId)],
    );
    const stored = open.find(({ place }) => Number(place) > 0);
    if (stored) return stored.sale_id;
    // An edit whose flush failed holds its regions no longer, and still reaches MySQL later.
    const answers = await Promise.all(open.map(({ sale_id }) => this.ledger.run(sale_id, READ_DEFINITION)));
    return answers.find((answer) => answer && SALE.decode(answer.values[0]!).regionIds.includes(regionId))?.saleId;
  }
}

async function lockExisting(sql: Sql, regionIds: string[]): Promise<void> {
  const rows = await sql.query<{ id: string }>(
    'SELECT id FROM regions WHERE id IN (?) AND size > 0 LOCK IN SHARE MODE',
    [regionIds],
  );
  const known = new Set(rows.map(({ id }) => id));
  const missing = regionIds.find((id) => !known.has(id));
  if (missing !== undefined)
    throw Problem.invalidField('regionIds', `names a region that does not exist: ${missing}`, 'unknown_region', {
      id: missing,
    });
}
