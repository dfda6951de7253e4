import { quoted } from '../../database/escape.js';
import type { Change } from '../records/changes.js';
import { numberAt } from '../records/record-kind.js';
import { ORDER, STOCK } from '../records/records.js';
import { decodeMove, STOCK_MOVED } from '../records/stock-moves.js';

const UPDATED_AT = ORDER.fields.indexOf('updatedAt');
const EXPIRED_AT = ORDER.fields.indexOf('expiredAt');

/** Keeps the first time at which each stock had no free unit. One that never had a unit has not sold out. */
export function noteSelloutsSql(saleId: string, changes: Change[]): string[] {
  const soldOutAt = new Map<string, number>();
  let lastTaking: Change | undefined;
  // A script's counters follow the changes that moved them.
  for (const change of changes) {
    if (takesUnits(change)) lastTaking = change;
    if (change.tag !== STOCK.name || !lastTaking) continue;
    const { sku, total, reserved, sold } = STOCK.decode(change.record);
    if (total > 0 && reserved + sold >= total && !soldOutAt.has(sku)) soldOutAt.set(sku, timeOf(lastTaking));
  }
  if (soldOutAt.size === 0) return [];
  const rows = [...soldOutAt].map(([sku, atMs]) => `(${quoted(saleId)},${quoted(sku)},${atMs})`);
  return [`INSERT IGNORE INTO sale_sellouts (sale_id, sku, sold_out_at) VALUES ${rows.join()}`];
}

/** A payment takes units only if its order had expired. */
function takesUnits({ tag, record }: Change): boolean {
  return tag === 'order.created' || tag === STOCK_MOVED || (tag === 'order.paid' && numberAt(record, EXPIRED_AT) > 0);
}

function timeOf({ tag, record }: Change): number {
  return tag === STOCK_MOVED ? decodeMove(record).atMs : numberAt(record, UPDATED_AT);
}
