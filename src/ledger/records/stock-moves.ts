import type { StockMove } from '../../client/resources.js';
import type { Change } from './changes.js';
import type { SaleRecord } from './records.js';

export const STOCK_MOVED = 'stock.moved';
export const MOVE_CAUSES = ['added', 'edited', 'removed', 'adjusted', 'closed', 'returned'] as const;

/** Units that go from the store into a sale, or back if `delta` is negative. */
export type Move = Omit<StockMove, 'saleId'> & { atMs: number };

/** A deleted sale's id can be used again while its moves stay, so each names the time of its sale's creation. */
export type MoveRecord = Move & { saleCreatedAt: number; test: boolean };

/** The events for these moves. `stock-moves.lua` writes the same. */
export function moveEvents(sale: SaleRecord, moves: Move[]): Change[] {
  if (!sale.reportsStock) return [];
  return moves
    .filter(({ delta }) => delta !== 0)
    .map(({ atMs, sku, delta, cause, reason }) => ({
      tag: STOCK_MOVED,
      record: [atMs, sale.createdAt, sku, delta, cause, sale.test ? '1' : '', JSON.stringify(reason)].join('\t'),
    }));
}

export function decodeMove(record: string): MoveRecord {
  const [atMs, saleCreatedAt, sku = '', delta, cause, test, reason] = record.split('\t');
  return {
    atMs: Number(atMs),
    saleCreatedAt: Number(saleCreatedAt),
    test: test === '1',
    sku,
    delta: Number(delta),
    cause: cause as Move['cause'],
    ...(reason && { reason: JSON.parse(reason) as string }),
  };
}

export function unitsBySku(moves: Pick<Move, 'sku' | 'delta'>[]): Map<string, number> {
  const units = new Map<string, number>();
  for (const { sku, delta } of moves) units.set(sku, (units.get(sku) ?? 0) + delta);
  return units;
}
