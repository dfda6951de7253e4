import type { Sql } from '../../database/session.js';
import type { Change } from '../records/changes.js';
import { ADJUSTMENT } from '../records/records.js';
import { type Move, moveEvents, unitsBySku } from '../records/stock-moves.js';
import { selectRecords } from '../records/stored-records.js';
import { reportedUnits, storedSale, storedStock } from '../stored-moves.js';

/** The moves of those adjustments that MySQL lacks. */
export async function lostAdjustments(sql: Sql, saleId: string, records: string[]): Promise<Move[]> {
  if (records.length === 0) return [];
  const keys = records.map((record) => ADJUSTMENT.keyOf(record));
  const rows = await selectRecords(sql, ADJUSTMENT, 'sale_id = ? AND retry_key IN (?)', [saleId, keys]);
  const stored = new Set(rows.map(({ record }) => record.retryKey));
  return records
    .map((record) => ADJUSTMENT.decode(record))
    .filter(({ retryKey }) => !stored.has(retryKey))
    .map(({ createdAt, sku, delta, reason }) => ({ atMs: createdAt, sku, delta, cause: 'adjusted', reason }));
}

/**
 * The events that make a sale's moves add up to its stock again, once its rows are restored. Redis keeps each
 * adjustment but no edit, so all of an item's lost edits become one event.
 */
export async function lostMoveEvents(
  sql: Sql,
  saleId: string,
  { adjusted, unflushed }: { adjusted: Move[]; unflushed: Move[] },
): Promise<Change[]> {
  const sale = await storedSale(sql, saleId);
  if (!sale?.reportsStock) return [];
  const reported = await reportedUnits(sql, saleId, sale);
  const stocked = new Map((await storedStock(sql, saleId)).map(({ sku, stocked }) => [sku, stocked]));
  const toCome = unitsBySku([...adjusted, ...unflushed]);
  const edits = [...new Set([...stocked.keys(), ...reported.keys(), ...toCome.keys()])].map((sku): Move => {
    const delta = (stocked.get(sku) ?? 0) - (reported.get(sku) ?? 0) - (toCome.get(sku) ?? 0);
    const cause = !reported.has(sku) && delta > 0 ? 'added' : stocked.has(sku) ? 'edited' : 'removed';
    return { atMs: Date.now(), sku, delta, cause };
  });
  return moveEvents(sale, [...edits, ...adjusted.toSorted((left, right) => left.atMs - right.atMs)]);
}
