import type { SaleRecord } from '../ledger/records/records.js';

export const SALE_STATUSES = ['scheduled', 'live', 'paused', 'ended', 'closed'] as const;

export type SaleStatus = (typeof SALE_STATUSES)[number];

export function hasStarted(sale: SaleRecord, nowMs: number): boolean {
  return nowMs >= sale.startsAt;
}

export function hasEnded(sale: SaleRecord, nowMs: number): boolean {
  return sale.endedAt !== null || nowMs >= sale.endsAt;
}

/** For a sale that has not closed. */
export function statusOf(sale: SaleRecord, nowMs: number): SaleStatus {
  if (hasEnded(sale, nowMs)) return 'ended';
  if (sale.paused) return 'paused';
  return hasStarted(sale, nowMs) ? 'live' : 'scheduled';
}

/** The same in SQL, over `sales` joined with `ledgers`. */
export function statusSql(nowMs: number): string {
  const now = `${nowMs} + clock_offset_ms`;
  return `CASE WHEN state <> 'open' THEN 'closed' WHEN ended_at IS NOT NULL OR ends_at <= ${now} THEN 'ended'
    WHEN paused THEN 'paused' WHEN starts_at <= ${now} THEN 'live' ELSE 'scheduled' END`;
}
