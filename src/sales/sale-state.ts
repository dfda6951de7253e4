import type { ItemRecord, SaleRecord, StockRecord } from '../ledger/records/records.js';
import type { Answer } from '../ledger/sale-store.js';
import type { SaleStatus } from './sale-status.js';

export type Item = ItemRecord & StockRecord;

/** A whole sale at one instant. */
export interface SaleState {
  id: string;
  sale: SaleRecord;
  status: SaleStatus;
  /** In the order in which they were added. */
  items: Item[];
  /** Set if this was read from Redis. */
  reading?: Answer;
}

export function joinItems(texts: ItemRecord[], stock: StockRecord[]): Item[] {
  const stockBySku = new Map(stock.map((counters) => [counters.sku, counters]));
  return texts
    .flatMap((text) => {
      const counters = stockBySku.get(text.sku);
      return counters ? [{ ...text, ...counters }] : [];
    })
    .sort((left, right) => left.position - right.position);
}
