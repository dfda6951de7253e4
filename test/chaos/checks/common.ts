import type { Action, Exchange, History, StoredOrder, Terms } from '../history.js';

export type FindingKind =
  /** An acknowledged purchase, cancel, entry or withdrawal that MySQL lacks. */
  | 'lost'
  | 'lost_payment'
  | 'doubled'
  | 'oversold'
  | 'over_limit'
  /** A cart with a part missing, or whose orders have parted before it was paid. */
  | 'split_cart'
  /** Against an access rule, a slot, an expected amount or the line's pace. */
  | 'against_rules'
  | 'winner_refused'
  /** A ticket that never became a pass, or did before its turn. */
  | 'lost_place'
  | 'front_moved_back'
  /** An instance shows an older front than another has. */
  | 'front_behind'
  | 'unasked'
  | 'expiry'
  /** An order expired, and so went on sale again, while we turned its payment away or could not be reached. */
  | 'payer_dropped'
  | 'books'
  | 'broken'
  | 'reply';

export type Report = (kind: FindingKind, detail: string) => void;

export function succeeded({ status }: Exchange): boolean {
  return status === 200 || status === 201;
}

/** Such a reply changed nothing. Any other failure leaves the outcome unknown. */
export function refused({ status }: Exchange): boolean {
  return typeof status === 'number' && status >= 400 && status < 500;
}

export function attemptsAt(action: Action, { exchanges }: History): Map<string, Exchange[]> {
  return groupBy(
    exchanges.filter((exchange) => exchange.action === action),
    ({ intent }) => intent,
  );
}

export function unitsOf(orders: StoredOrder[]): number {
  return orders.reduce((sum, { quantity }) => sum + quantity, 0);
}

export function byId<T extends { id: string }>(rows: T[]): Map<string, T> {
  return new Map(rows.map((row) => [row.id, row]));
}

export function groupBy<T>(values: T[], keyOf: (value: T) => string): Map<string, [T, ...T[]]> {
  const groups = new Map<string, [T, ...T[]]>();
  for (const value of values) {
    const group = groups.get(keyOf(value));
    if (group) group.push(value);
    else groups.set(keyOf(value), [value]);
  }
  return groups;
}

/** By the id of each, which for an order outside a cart is its own. */
export function cartsOf(orders: StoredOrder[]): Map<string, [StoredOrder, ...StoredOrder[]]> {
  return groupBy(orders, ({ id, cartId }) => cartId ?? id);
}

export function itemOf({ items }: Terms, sku: string) {
  return items.find((item) => item.sku === sku)!;
}

export function amountOf(terms: Terms, wanted: { sku: string; quantity: number }[]): number {
  return wanted.reduce((sum, { sku, quantity }) => sum + itemOf(terms, sku).price * quantity, 0);
}

export function isFromLine({ retryKey, cartId }: StoredOrder): boolean {
  return retryKey === null && cartId === null;
}
