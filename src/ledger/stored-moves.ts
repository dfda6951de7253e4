import type { Sql } from '../database/session.js';
import { bitOf, type Change, parseChanges } from './records/changes.js';
import { SALE, type SaleRecord, STOCK, type StockRecord } from './records/records.js';
import { decodeMove, type Move, moveEvents, STOCK_MOVED, unitsBySku } from './records/stock-moves.js';
import { selectRecords } from './records/stored-records.js';
import { freeUnits } from './views.js';

const SCAN_TIMEOUT_MS = 120_000;

export async function storedSale(sql: Sql, saleId: string): Promise<SaleRecord | undefined> {
  return (await selectRecords(sql, SALE, 'sale_id = ?', [saleId]))[0]?.record;
}

export async function storedStock(sql: Sql, saleId: string): Promise<StockRecord[]> {
  return (await selectRecords(sql, STOCK, 'sale_id = ?', [saleId])).map(({ record }) => record);
}

/** What the sale's `stock.moved` events add up to, by SKU. */
export async function reportedUnits(sql: Sql, saleId: string, sale: SaleRecord): Promise<Map<string, number>> {
  const rows = await sql.query<{ changes: string }>(
    'SELECT changes FROM event_batches FORCE INDEX (by_sale) WHERE sale_id = ? AND types & ?',
    [saleId, bitOf(STOCK_MOVED)],
    SCAN_TIMEOUT_MS,
  );
  const moves = rows.flatMap(({ changes }) => parseChanges(changes)).map(({ record }) => decodeMove(record));
  return unitsBySku(moves.filter(({ saleCreatedAt }) => saleCreatedAt === sale.createdAt));
}

/** A closed sale sells nothing, so the units that these changes free go back to the store. They are not stored yet. */
export async function returnEvents(sql: Sql, saleId: string, changes: Change[], atMs: number): Promise<Change[]> {
  const changed = changes.filter(({ tag }) => tag === STOCK.name).map(({ record }) => STOCK.decode(record));
  const sale = changed.length > 0 && (await storedSale(sql, saleId));
  if (!sale) return [];
  const latest = new Map(changed.map((pool) => [pool.sku, pool]));
  const stored = await selectRecords(sql, STOCK, 'sale_id = ? AND sku IN (?)', [saleId, [...latest.keys()]]);
  const moves = stored.map(({ record: before }): Move => {
    const { sku } = before;
    return { atMs, sku, delta: freeUnits(before) - freeUnits(latest.get(sku)!), cause: 'returned' };
  });
  return moveEvents(sale, moves);
}
