import type { ItemRecord, SaleRecord, StockRecord } from '../ledger/records/records.js';
import type { Answer } from '../ledger/sale-store.js';
import type { SaleStatus } from './sale-status.js';

export type Item = ItemRecord & StockRecord;

/** A whole sale at one instant. */
export interface SaleState {
  id: string;
  sale: SaleRecord;
  status: SaleStatus;
  nowMs: number;
  /** In the order in which they were added. */
  items: Item[];
  /** Set if this was read from Redis. */
  reading?: Answer;
}

export function itemsBySku<T extends StockRecord>(items: T[]): Map<string, T> {
  return new Map(items.map((item) => [item.sku, item]));
}

/** The item that holds this one's counters: the owner of the stock that it shares, or else itself. */
export function poolOf<T extends StockRecord>(item: T, bySku: Map<string, T>): T {
  return item.stockOf === null ? item : bySku.get(item.stockOf)!;
}

export function joinItems(texts: ItemRecord[], stock: StockRecord[]): Item[] {
  const stockBySku = itemsBySku(stock);
  return texts
    .flatMap((text) => {
      const counters = stockBySku.get(text.sku);
      return counters ? [{ ...text, ...counters }] : [];
    })
    .sort((left, right) => left.position - right.position);
}
