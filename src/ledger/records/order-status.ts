/** Every status of an order: the stock counter that holds its units, and what it can become. Scripts get this table too. */
export const ORDER_STATUSES = {
  pending_payment: { counter: 'reserved', next: ['paid', 'cancelled', 'expired'] },
  paid: { counter: 'sold', next: ['refunded', 'cancelled'] },
  expired: { counter: null, next: ['paid', 'cancelled'] },
  cancelled: { counter: null, next: [] },
  refunded: { counter: null, next: [] },
} as const;

export type OrderStatus = keyof typeof ORDER_STATUSES;

export const ORDER_STATUS_NAMES = Object.keys(ORDER_STATUSES) as OrderStatus[];

/** Why money cannot buy an order in this status. An expired one may still be revived while its sale is open. */
export const REFUND_REASONS = {
  paid: 'duplicate',
  refunded: 'duplicate',
  cancelled: 'cancelled',
  expired: 'late',
} as const;
