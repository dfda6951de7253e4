import { Conditions } from '../database/conditions.js';
import { timeMs } from '../http/validation/formats.js';
import type { PaymentFilters } from './payment.dto.js';

const SHOWN_REASON = "IF(refund_failed, 'refund_failed', reason)";
const LAST_REFUND = 'IFNULL(refunded_at, refund_changed_at)';

/** The rows of `payments` that the list and the exports show. */
export function paymentsMatching(filters: PaymentFilters): Conditions {
  const { saleId, status, provider, reason, reference, test, withRefunds } = filters;
  const where = new Conditions()
    .and('sale_id = ?', saleId)
    .and('status = ?', status)
    .and('provider = ?', provider)
    .and(`${SHOWN_REASON} = ?`, reason)
    .and('reference = ?', reference);
  if (test !== undefined || saleId === undefined) where.and(test === 'true' ? 'test' : 'test IS NOT TRUE');
  if (filters.from === undefined && filters.to === undefined) return where;
  const period = [timeMs(filters.from) ?? 0, timeMs(filters.to) ?? Number.MAX_SAFE_INTEGER];
  const times = withRefunds === 'true' ? ['created_at', LAST_REFUND] : ['created_at'];
  return where.and(times.map((time) => `${time} >= ? AND ${time} < ?`).join(' OR '), ...times.flatMap(() => period));
}
