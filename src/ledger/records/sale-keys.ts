/** A sale's keys in Redis. Every script gets all of them, in this order, and knows them as `KEY.<name>`. */
export const KEY_NAMES = [
  /** Hash: the definition, the fence, and the outbox's numbers. */
  'meta',
  /** Hashes of records by SKU. */
  'items',
  'stock',
  /** Hash of records by order id. */
  'orders',
  /** Hash of tallies by buyer id. A tally names the buyer's first order. */
  'buyers',
  /** For buyers with several orders: a sorted set of `buyer \t order id`, and a hash of order ids by `buyer \t key`. */
  'buyerOrders',
  'retryKeys',
  /** List of the buyers who have an order, in groups, for the gates to follow. */
  'winners',
  /** Sorted set of unpaid orders by deadline. */
  'deadlines',
  /** Hash of an order's payments by its id. */
  'payments',
  /** Hash of records by retry key. */
  'adjustments',
  /** Hash of the times until which the gates refuse a SKU. */
  'holds',
  /** Hash of records by buyer id, and a sorted set of `sku \t place \t buyer` for those who wait. */
  'entries',
  'line',
  /** Sorted set of those whom the room has lately let in, by the end of their pass. */
  'passes',
  /** Hash of records by buyer id, and a hash of buyer ids by each digest in those records. */
  'people',
  'owners',
  /** Stream of the changes that MySQL may not have yet. */
  'outbox',
] as const;

export type KeyName = (typeof KEY_NAMES)[number];

/** The braces keep a sale on one shard of a Cluster. */
export function saleKey(prefix: string, saleId: string, name: KeyName): string {
  return `${prefix}:{${saleId}}:${name}`;
}
