import { executeAll, type Sql } from '../../database/session.js';
import { type Change, ENTRY_LOST, kindOf } from '../records/changes.js';
import { appendEventsSql } from './event-log.js';
import { noteIdSkewSql } from './id-skew.js';
import { movesSql } from './order-moves.js';
import type { Parking } from './parked-changes.js';
import type { RecordKind } from '../records/record-kind.js';
import { ITEM, RECORD_KINDS, STOCK } from '../records/records.js';
import { countSecondsSql } from './sale-seconds.js';
import { selectRecords } from '../records/stored-records.js';
import { stockReading } from '../views.js';

const TABLES_OF_A_SALE = [...RECORD_KINDS.map(({ table }) => table), 'parked_changes', 'sale_seconds'];

/**
 * Writes changes and their events. The caller's transaction holds the sale's ledger row, and commits right after.
 * Without `parking`, a row that MySQL rejects fails the whole. `saleId` is null only for money that names no known order.
 */
export async function writeChanges(
  sql: Sql,
  saleId: string | null,
  changes: Change[],
  parking?: Parking,
): Promise<void> {
  const { latest, removedSkus } = latestRows(changes);
  for (const kind of removedSkus.length > 0 ? ([ITEM, STOCK] as RecordKind[]) : []) {
    await sql.execute(`DELETE FROM ${kind.table} WHERE sale_id = ? AND sku IN (?)`, [saleId, removedSkus]);
    await parking?.forget(kind, removedSkus);
  }
  for (const [kind, rows] of latest) {
    if (rows.size === 0) continue;
    const records = [...rows.values()];
    await (parking ? parking.upsert(kind, records) : sql.execute(kind.upsertSql(saleId, records)));
  }
  if (saleId === null) return executeAll(sql, appendEventsSql(null, changes));

  await executeAll(sql, totalsSql(saleId, changes));
  const last = changes.at(-1);
  if (last?.tag === 'sale.deleted') await deleteSale(sql, saleId);
  await parking?.recount();
  const events = last?.tag === 'sale.closed' ? changes.with(-1, await closeSale(sql, saleId, last)) : changes;
  await executeAll(sql, appendEventsSql(saleId, events));
}

/** The effect of `writeChanges` with no round trip, if each change is simply a row or an event. Undefined if one removes an item or ends the sale. */
export function plainChangesSql(saleId: string, changes: Change[]): string[] | undefined {
  if (!changes.every((change) => kindOf(change) ?? change.tag === ENTRY_LOST.tag)) return undefined;
  const { statements: moves, rest } = movesSql(changes);
  const upserts = [...latestRows(rest).latest]
    .filter(([, rows]) => rows.size > 0)
    .map(([kind, rows]) => kind.upsertSql(saleId, [...rows.values()]));
  return [...moves, ...upserts, ...totalsSql(saleId, changes), ...appendEventsSql(saleId, changes)];
}

export function totalsSql(saleId: string, changes: Change[]): string[] {
  return [...countSecondsSql(saleId, changes), ...noteIdSkewSql(saleId, changes)];
}

/** Each change carries its whole row, so only the last one for a row is written. */
function latestRows(changes: Change[]): { latest: Map<RecordKind, Map<string, string>>; removedSkus: string[] } {
  const latest = new Map(RECORD_KINDS.map((kind) => [kind, new Map<string, string>()]));
  const removedSkus: string[] = [];
  for (const change of changes) {
    const kind = kindOf(change);
    if (kind) {
      latest.get(kind)!.set(kind.keyOf(change.record), change.record);
    } else if (change.tag === 'item.removed') {
      removedSkus.push(change.record);
      for (const ofItem of [ITEM, STOCK] as RecordKind[]) latest.get(ofItem)!.delete(change.record);
    }
  }
  return { latest, removedSkus };
}

/** The ledger row stays, so that a new sale under this id gets a higher epoch. */
async function deleteSale(sql: Sql, saleId: string): Promise<void> {
  for (const table of TABLES_OF_A_SALE) await sql.execute(`DELETE FROM ${table} WHERE sale_id = ?`, [saleId], 120_000);
  await sql.execute("UPDATE ledgers SET state = 'deleted' WHERE sale_id = ?", [saleId]);
}

async function closeSale(sql: Sql, saleId: string, { tag, record: closedAt }: Change): Promise<Change> {
  await sql.execute("UPDATE ledgers SET state = 'closed' WHERE sale_id = ?", [saleId]);
  const clause = 'stock.sale_id = ? ORDER BY position';
  const rows = await selectRecords(sql, STOCK, clause, [saleId], 'JOIN sale_items USING (sale_id, sku)');
  const reading = stockReading(
    saleId,
    rows.map(({ record }) => record),
    0,
  );
  const tests = await sql.query('SELECT 1 FROM sales WHERE sale_id = ? AND test', [saleId]);
  return { tag, record: `${closedAt}\t${JSON.stringify(reading)}${tests.length > 0 ? '\t1' : ''}` };
}
