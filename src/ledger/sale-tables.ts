/**
 * Every table with a `sale_id` but `ledgers`, in the order in which a prune empties them, which is safe to stop at any
 * point. Copies of a buyer's data go before the orders and entries by which an erasure finds them, and orders go before
 * their payments, so that a repeated payment is never taken for a new one.
 *
 * Deleting a sale that never had an order empties those that hold its `state`. A `trace` of it stays, or goes in its own time.
 */
export const SALE_TABLES = {
  sales: 'state',
  admin_activity: 'trace',
  erased_ranks: 'state',
  follows: 'trace',
  invitations: 'state',
  parked_changes: 'state',
  people: 'state',
  room_fronts: 'trace',
  room_joins: 'trace',
  sale_demand: 'state',
  sale_items: 'state',
  sale_messages: 'trace',
  sale_refusals: 'trace',
  sale_seconds: 'state',
  sale_sellouts: 'state',
  stock_adjustments: 'state',
  unpaid_cancellations: 'state',
  event_batches: 'trace',
  buyer_messages: 'trace',
  line_entries: 'state',
  orders: 'state',
  payments: 'state',
  // A refund reads it for as long as there are orders.
  stock: 'state',
} satisfies Record<string, 'state' | 'trace'>;

export type SaleTable = keyof typeof SALE_TABLES;

export const STATE_TABLES = Object.entries(SALE_TABLES).flatMap(([table, kind]) => (kind === 'state' ? [table] : []));
