import { slotHasEnded } from '../../sales/slots.js';
import type { Definition, Lease } from './lease.js';
import type { Limit, Purchase, Refusal, Eligibility } from './purchase.js';

// The checks of reserve.lua, in its order, as far as a lease can make them.

/**
 * The refusal that Redis would give, if the lease is enough to know it. `ask_again` if it would be with the winners of
 * a lease that is newer than the request, which `isNewer` says of this one. Otherwise the purchase must go to Redis.
 */
export function refusalUnder(
  lease: Lease,
  definition: Definition,
  purchase: Purchase,
  eligibility: Eligibility,
  isNewer: boolean,
): Refusal | 'ask_again' | undefined {
  const early = earlyRefusal(lease, definition, purchase, eligibility);
  // A closed sale keeps no idempotency keys, and with no key there is no repeat to look for.
  if (early && (purchase.retryKey === undefined || lease.status === 'closed')) return early;

  const soldOut = soldOutRefusal(lease, purchase);
  // Only where nobody can win does the list of winners stay whole through the lease.
  if (lease.status === 'live' && !soldOut) {
    if (!early || !definition.isSelective) return undefined;
    if (!isNewer) return lease.winners.mayHave(purchase.buyerId) ? undefined : 'ask_again';
  }
  if (!lease.hasAllWinners || lease.winners.mayHave(purchase.buyerId)) return undefined;
  return early ?? priceRefusal(definition, purchase) ?? limitRefusal(definition, purchase) ?? soldOut;
}

function naming(sku: string | undefined, { isCart }: Purchase, refusal: Refusal): Refusal {
  return isCart ? { ...refusal, sku } : refusal;
}

/** The checks that come before the amount. */
function earlyRefusal(
  lease: Lease,
  definition: Definition,
  purchase: Purchase,
  { objection, fromMs }: Eligibility,
): Refusal | undefined {
  const { sale, items } = definition;
  if (sale.visibility === 'hidden' && !purchase.byShop && !purchase.isSimulated) return { kind: 'no_sale' };
  if (purchase.isCart && !sale.carts) return { kind: 'no_carts' };
  for (const { sku } of purchase.items) if (!items.get(sku)?.active) return naming(sku, purchase, { kind: 'no_item' });
  if (objection === 'banned' || objection === 'not_eligible') return { kind: objection };
  return timeRefusal(lease, definition, purchase, fromMs) ?? (objection && { kind: objection });
}

function timeRefusal(
  { status, nowMs }: Lease,
  { items }: Definition,
  purchase: Purchase,
  fromMs: number,
): Refusal | undefined {
  if (status === 'ended' || status === 'closed') return { kind: 'ended' };
  let startsAtMs = fromMs;
  let latestSku: string | undefined;
  for (const { sku } of purchase.items) {
    const item = items.get(sku)!;
    if (slotHasEnded(item, nowMs)) return naming(sku, purchase, { kind: 'ended' });
    if (item.slotStartsAt !== null && item.slotStartsAt > startsAtMs)
      [startsAtMs, latestSku] = [item.slotStartsAt, sku];
  }
  if (status === 'paused') return { kind: 'paused' };
  return nowMs < startsAtMs ? naming(latestSku, purchase, { kind: 'not_started', startsAtMs }) : undefined;
}

function priceRefusal({ items }: Definition, { items: wanted, expectedAmount }: Purchase): Refusal | undefined {
  if (expectedAmount === undefined) return undefined;
  const amount = wanted.reduce((sum, { sku, quantity }) => sum + items.get(sku)!.price * quantity, 0);
  return amount === expectedAmount ? undefined : { kind: 'price_changed', amount };
}

/** For a buyer with no order. */
function limitRefusal({ sale, items }: Definition, purchase: Purchase): Refusal | undefined {
  let units = 0;
  let groupUnits: Map<string, number> | undefined;
  for (const { sku, quantity } of purchase.items) {
    const { group, limitPerBuyer } = items.get(sku)!;
    let limit: Limit | undefined = quantity > (limitPerBuyer ?? Infinity) ? 'item' : undefined;
    if (group !== null) {
      groupUnits ??= new Map();
      groupUnits.set(group, (groupUnits.get(group) ?? 0) + quantity);
      if (groupUnits.get(group)! > (sale.groups.find(({ id }) => id === group)?.limitPerBuyer ?? Infinity))
        limit = 'group';
    }
    if ((units += quantity) > (sale.limitPerBuyer ?? Infinity)) limit = 'sale';
    if (limit) return naming(sku, purchase, { kind: 'limit_reached', limit, orderIds: [] });
  }
  return undefined;
}

function soldOutRefusal({ soldOut }: Lease, purchase: Purchase): Refusal | undefined {
  for (const { sku } of purchase.items) {
    const refusal = soldOut.get(sku);
    if (refusal) return naming(sku, purchase, refusal);
  }
  return undefined;
}
