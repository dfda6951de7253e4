import type { SaleRecord, StockRecord } from '../../ledger/records/records.js';
import type { SaleStatus } from '../../sales/sale-status.js';
import type { Objection, Purchase, Refusal } from './purchase.js';
import type { WinnerFilter } from './winner-filter.js';

export interface Definition {
  sale: SaleRecord;
  /** Only `active` and `limitPerBuyer` are kept up to date. */
  items: Map<string, StockRecord>;
}

/** What a process may say of a sale by itself, until `untilMs` on the monotonic clock. */
export interface Lease {
  askedAtMs: number;
  untilMs: number;
  epoch: number;
  /** Missing if there is no such sale. */
  definition?: Definition;
  status: SaleStatus;
  /** The SKUs that Redis sells to nobody during the lease. */
  soldOut: Map<string, Refusal>;
  winners: WinnerFilter;
  winnerGroups: number;
  hasAllWinners: boolean;
}

/** The refusal that Redis would give, if the lease is enough to know it. Otherwise the purchase must go to Redis. */
export function refusalUnder(lease: Lease, purchase: Purchase, objection?: Objection): Refusal | undefined {
  const { definition, status } = lease;
  if (!definition) return { kind: 'no_sale' };
  const early = earlyRefusal(definition, status, purchase, objection);
  // A closed sale keeps no retry keys, and with no key there is no repeat to look for.
  if (early && (purchase.retryKey === undefined || status === 'closed')) return early;

  // Only where nobody can win is the list of winners sure to be whole.
  const soldOut = lease.soldOut.get(purchase.sku);
  if (status === 'live' && !soldOut) return undefined;
  if (!lease.hasAllWinners || lease.winners.mayHave(purchase.buyerId)) return undefined;
  if (early) return early;

  const limit = definition.items.get(purchase.sku)?.limitPerBuyer ?? definition.sale.limitPerBuyer ?? Infinity;
  return purchase.quantity > limit ? { kind: 'limit_reached', orderIds: [] } : soldOut;
}

/** The checks that come before the limits, in their order. */
function earlyRefusal(
  { sale, items }: Definition,
  status: SaleStatus,
  purchase: Purchase,
  objection?: Objection,
): Refusal | undefined {
  if (sale.visibility === 'hidden' && !purchase.byShop) return { kind: 'no_sale' };
  if (!items.get(purchase.sku)?.active) return { kind: 'no_item' };
  if (objection === 'banned') return { kind: objection };
  if (status === 'scheduled') return { kind: 'not_started', startsAtMs: sale.startsAt };
  if (status !== 'live') return { kind: status === 'paused' ? 'paused' : 'ended' };
  return objection && { kind: objection };
}
