import { quoted } from '../../database/escape.js';
import { assertRowCountSql, type Sql } from '../../database/session.js';
import { type Change, kindOf } from '../records/changes.js';
import { PAYMENT } from '../records/payment-record.js';
import type { RecordKind } from '../records/record-kind.js';
import { ITEM, ORDER, RECORD_KINDS, STOCK } from '../records/records.js';
import { selectRecords } from '../records/stored-records.js';
import { STATE_TABLES } from '../sale-tables.js';
import { stockReading } from '../views.js';
import { appendEventsSql } from './event-log.js';
import { noteIdSkewSql } from './id-skew.js';
import type { Parking } from './parked-changes.js';
import { copyMovementsSql } from './payment-movements.js';
import { countSecondsSql } from './sale-seconds.js';
import { noteSelloutsSql } from './sellouts.js';

const ITEM_KINDS = [ITEM, STOCK] as RecordKind[];
const DELETE_TIMEOUT_MS = 120_000;
// Fewer orders than this share the upsert, and need no statement of their own.
const MIN_ALIKE = 4;

interface Statement {
  text: string;
  /** The records that it stores. If MySQL rejects it, they can be written a few at a time. */
  rows?: { kind: RecordKind; records: string[] };
  timeoutMs?: number;
}

/** All that MySQL must do for these changes, in order. `saleId` is null only for money that names no known order. */
export function statementsOf(saleId: string | null, changes: Change[]): Statement[] {
  const { latest, removedSkus } = latestRows(changes);
  const rows = [...latest].flatMap(([kind, ofKind]) => rowStatements(saleId, kind, [...ofKind.values()]));
  const payments = Array.from(latest.get(PAYMENT as RecordKind)!.values(), ({ record }) => record);
  rows.push(...copyMovementsSql(payments).map((text) => ({ text })));
  const events = appendEventsSql(saleId, changes).map((text) => ({ text }));
  if (saleId === null) return [...rows, ...events];
  const totals = totalsSql(saleId, changes).map((text) => ({ text }));
  return [...removeItems(saleId, removedSkus), ...rows, ...totals, ...endSale(saleId, changes), ...events];
}

/**
 * Runs the statements one by one. The caller's transaction holds the sale's ledger row, and commits right after.
 * Without `parking`, a row that MySQL rejects fails the whole.
 */
export async function writeChanges(
  sql: Sql,
  saleId: string | null,
  changes: Change[],
  parking?: Parking,
): Promise<void> {
  const write = async (part: Change[]): Promise<void> => {
    for (const { text, rows, timeoutMs } of statementsOf(saleId, part)) {
      await (rows && parking ? parking.upsert(rows.kind, rows.records) : sql.execute(text, undefined, timeoutMs));
    }
  };
  const isClosing = stateAfter(changes) === 'closed';
  await write(isClosing ? changes.slice(0, -1) : changes);
  if (isClosing) await write([await withStockReading(sql, saleId!, changes.at(-1)!)]);
  await parking?.recount();
}

export function stateAfter(changes: Change[]): 'open' | 'closed' | 'deleted' {
  const lastTag = changes.at(-1)?.tag;
  return lastTag === 'sale.closed' ? 'closed' : lastTag === 'sale.deleted' ? 'deleted' : 'open';
}

export function totalsSql(saleId: string, changes: Change[]): string[] {
  return [...countSecondsSql(saleId, changes), ...noteSelloutsSql(saleId, changes), ...noteIdSkewSql(saleId, changes)];
}

/** Each change carries its whole row, so only the last one for a row is written. */
function latestRows(changes: Change[]): { latest: Map<RecordKind, Map<string, Change>>; removedSkus: string[] } {
  const latest = new Map(RECORD_KINDS.map((kind) => [kind, new Map<string, Change>()]));
  const removedSkus: string[] = [];
  for (const change of changes) {
    const kind = kindOf(change);
    if (kind) {
      const [rows, key] = [latest.get(kind)!, kind.keyOf(change.record)];
      // A second change's fields are not all that MySQL lacks of the row.
      rows.set(key, rows.has(key) ? { ...change, changedFields: undefined } : change);
    } else if (change.tag === 'item.removed') {
      removedSkus.push(change.record);
      for (const ofItem of ITEM_KINDS) latest.get(ofItem)!.delete(change.record);
    }
  }
  return { latest, removedSkus };
}

/** Orders that one script paid or expired changed alike, and one UPDATE for them costs a third less than whole rows. */
function rowStatements(saleId: string | null, kind: RecordKind, changes: Change[]): Statement[] {
  const bySet = new Map<string, string[]>([['', []]]);
  for (const { record, changedFields } of changes) {
    const set = changedFields ? kind.setSql(record, changedFields.split(' ')) : '';
    if (!bySet.get(set)?.push(record)) bySet.set(set, [record]);
  }
  const statements: Statement[] = [];
  const whole: string[] = [];
  for (const [set, records] of bySet) {
    if (set === '' || records.length < MIN_ALIKE) whole.push(...records);
    else statements.push({ text: updateOrdersSql(set, records), rows: { kind, records } });
  }
  if (whole.length > 0) statements.push({ text: kind.upsertSql(saleId, whole), rows: { kind, records: whole } });
  return statements;
}

/** Fails as rejected data unless MySQL has the version before of each. Freeing `spare_bytes` keeps a row from growing. */
function updateOrdersSql(set: string, records: string[]): string {
  const ids = records.map((record) => BigInt(ORDER.keyOf(record)));
  const { version } = ORDER.decode(records[0]!);
  return `UPDATE orders SET ${set}, spare_bytes = NULL WHERE id IN (${ids.join()}) AND version = ${version - 1};
    ${assertRowCountSql(ids.length)}`;
}

function removeItems(saleId: string, skus: string[]): Statement[] {
  if (skus.length === 0) return [];
  const [ofSale, keys] = [`sale_id = ${quoted(saleId)}`, skus.map(quoted).join()];
  return ITEM_KINDS.flatMap(({ table, name }) => [
    { text: `DELETE FROM ${table} WHERE ${ofSale} AND sku IN (${keys})` },
    { text: `DELETE FROM parked_changes WHERE ${ofSale} AND kind = '${name}' AND row_key IN (${keys})` },
  ]);
}

/** A deleted sale's ledger row stays, so that a new sale under this id gets a higher epoch. */
function endSale(saleId: string, changes: Change[]): Statement[] {
  const state = stateAfter(changes);
  if (state === 'open') return [];
  const ofSale = `sale_id = ${quoted(saleId)}`;
  const tables = state === 'deleted' ? STATE_TABLES : [];
  return [
    ...tables.map((table) => ({ text: `DELETE FROM ${table} WHERE ${ofSale}`, timeoutMs: DELETE_TIMEOUT_MS })),
    // Without the key, nobody can test whose values the digests are.
    { text: `UPDATE sales SET person_key = NULL WHERE ${ofSale}` },
    { text: `UPDATE ledgers SET state = '${state}' WHERE ${ofSale}` },
  ];
}

async function withStockReading(sql: Sql, saleId: string, { tag, record: closedAt }: Change): Promise<Change> {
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
