import { EVENT_TYPES, type EventType } from '../ledger/records/changes.js';

export const MONEY_TYPES: EventType[] = EVENT_TYPES.filter(
  (type) => type === 'order.paid' || type === 'order.refunded' || type.startsWith('payment.'),
);

/** Deliveries go by the time at which they fell due, so one about money is stored as due since this. */
export const BEFORE_ALL_MS = 0;

/** The SQL for a stored delivery's `next_attempt_at` if it is to be sent now. */
export function dueNowSql(): string {
  return `IF(type IN ('${MONEY_TYPES.join("', '")}'), ${BEFORE_ALL_MS}, ${Date.now()})`;
}
