import { LAST_TIME_MS, timeMs } from '../http/validation/formats.js';
import type { SaleRecord } from '../ledger/records/records.js';
import { newSeed } from '../sales/sale-rules.js';
import type { Item, SaleState } from '../sales/sale-state.js';

// Time for a crowd to gather in a room, or to enter a draw.
export const GATHERING_SECONDS = 15;

/** The sale as it was before anyone bought, as a test whose times are all moved by the same span. */
export function testCopyOf(
  { sale, items, nowMs }: SaleState,
  { id, startsAt }: { id?: string; startsAt?: string },
): { sale: SaleRecord; items: Item[] } {
  const gathers = sale.room !== null || sale.line === 'draw';
  const startMs = timeMs(startsAt) ?? nowMs + (gathers ? GATHERING_SECONDS * 1000 : 0);
  const moved = (atMs: number): number => Math.min(atMs + startMs - sale.startsAt, LAST_TIME_MS);
  return {
    sale: {
      ...sale,
      test: true,
      reportsStock: true,
      // A customer can guess an id such as `dry-run`.
      visibility: id !== undefined && sale.visibility === 'hidden' ? 'hidden' : 'unlisted',
      version: 1,
      createdAt: nowMs,
      seed: newSeed(),
      personKey: sale.onePer.length > 0 || sale.access.some(({ invited }) => invited) ? newSeed() : null,
      paused: false,
      startsAt: startMs,
      endsAt: moved(sale.endsAt),
      endedAt: null,
      access: sale.access.map((rule) => ({ ...rule, startsAt: rule.startsAt && moved(rule.startsAt) })),
      room: sale.room && { ...sale.room, opensAt: Math.min(moved(sale.room.opensAt), nowMs, startMs) },
    },
    items: items.map((item) => ({
      ...item,
      total: item.stocked,
      reserved: 0,
      sold: 0,
      waiting: 0,
      everOrdered: false,
      slotStartsAt: item.slotStartsAt && moved(item.slotStartsAt),
      slotEndsAt: item.slotEndsAt && moved(item.slotEndsAt),
    })),
  };
}
