import type { SaleRecord, StockRecord } from '../../ledger/records/records.js';
import { itemsBySku } from '../../sales/sale-state.js';
import type { SaleStatus } from '../../sales/sale-status.js';
import type { Refusal } from './purchase.js';
import type { WinnerFilter } from './winner-filter.js';

export interface Definition {
  sale: SaleRecord;
  /** Their counters are not kept up to date. */
  items: Map<string, StockRecord>;
  /** The times at which a slot or an access rule begins or ends. */
  edgesMs: number[];
  /** Access rules, slots or a room refuse some buyers while others can still win. */
  isSelective: boolean;
}

/** What a process may say of a sale by itself, until `untilMs` on the monotonic clock. */
export interface Lease {
  askedAtMs: number;
  untilMs: number;
  /** On Redis's clock. No edge lies between it and the lease's end. */
  nowMs: number;
  epoch: number;
  /** Of the sale's last change before it. */
  mark: string;
  /** Missing if there is no such sale. */
  definition?: Definition;
  status: SaleStatus;
  /** The SKUs that Redis sells to nobody during the lease. */
  soldOut: Map<string, Refusal>;
  winners: WinnerFilter;
  winnerGroups: number;
  hasAllWinners: boolean;
}

export function definitionOf(sale: SaleRecord, items: StockRecord[]): Definition {
  const times = [
    ...items.flatMap((item) => [item.slotStartsAt, item.slotEndsAt]),
    ...sale.access.map((rule) => rule.startsAt ?? null),
  ];
  const edgesMs = [...new Set(times.filter((atMs) => atMs !== null))].sort((left, right) => left - right);
  const isSelective = edgesMs.length > 0 || sale.access.length > 0 || sale.room !== null;
  return { sale, items: itemsBySku(items), edgesMs, isSelective };
}
