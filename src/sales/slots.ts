import type { SaleRecord, StockRecord } from '../ledger/records/records.js';
import { hasEnded } from './sale-status.js';

export const ITEM_STATUSES = ['scheduled', 'live', 'ended'] as const;

export type ItemStatus = (typeof ITEM_STATUSES)[number];

type Slot = Pick<StockRecord, 'slotStartsAt' | 'slotEndsAt'>;

export function slotHasEnded({ slotEndsAt }: Slot, nowMs: number): boolean {
  return slotEndsAt !== null && nowMs >= slotEndsAt;
}

/** A pause is the sale's, and does not show here. */
export function itemStatusOf(sale: SaleRecord, item: Slot, nowMs: number): ItemStatus {
  if (hasEnded(sale, nowMs) || slotHasEnded(item, nowMs)) return 'ended';
  return nowMs >= (item.slotStartsAt ?? sale.startsAt) ? 'live' : 'scheduled';
}

/** The end of a slot that lies outside the sale's time, if one does. */
export function edgeOutside(
  { startsAt, endsAt }: SaleRecord,
  { slotStartsAt, slotEndsAt }: Slot,
): 'startsAt' | 'endsAt' | undefined {
  if (slotStartsAt !== null && (slotStartsAt < startsAt || slotStartsAt >= endsAt)) return 'startsAt';
  return slotEndsAt !== null && (slotEndsAt > endsAt || slotEndsAt <= startsAt) ? 'endsAt' : undefined;
}

/** One line serves all the items of a stock, so it can have only one slot. */
export function edgeUnlikeOwners(sale: SaleRecord, item: Slot, owner: Slot): 'startsAt' | 'endsAt' | undefined {
  if (sale.line === 'off') return undefined;
  if (item.slotStartsAt !== owner.slotStartsAt) return 'startsAt';
  return item.slotEndsAt === owner.slotEndsAt ? undefined : 'endsAt';
}
