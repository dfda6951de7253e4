import { createHash } from 'node:crypto';
import { Problem } from '../http/problems/problem.js';
import type { SaleState } from './sale-state.js';

const STALE = new Problem('stale', 'The sale has changed since it was read. Read it again.');

/** A line for each item. A stock adjustment changes these, and not the sale's `version`. */
export function stockTotals({ items }: SaleState): string {
  return items.map(({ sku, total }) => `${sku}\t${total}`).join('\n');
}

/** Of the definition and the stock totals, so purchases leave it alone. `createdAt` tells apart sales that had one id. */
export function saleEtag(state: SaleState): string {
  const basis = [state.id, state.sale.createdAt, state.sale.version, stockTotals(state)].join('\n');
  return `"${createHash('sha1').update(basis).digest('base64url')}"`;
}

/** The header may list several tags. One marked `W/` counts, since a proxy that compresses adds that mark. */
export function refuseStale(state: SaleState, ifMatch: string | undefined): void {
  if (ifMatch !== undefined && ifMatch !== '*' && !ifMatch.includes(saleEtag(state))) throw STALE;
}
