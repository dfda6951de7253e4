import { Conditions } from '../database/conditions.js';
import type { Sql } from '../database/session.js';
import { idCursorOf, limitOf, type Page, pageById } from '../http/paging.js';
import { timeMs } from '../http/validation/formats.js';
import { type PaymentView, paymentView } from '../ledger/payment-view.js';
import { PAYMENT } from '../ledger/records/payment-record.js';
import { HAS_STATUS_SQL } from '../ledger/records/payment-sql.js';
import { selectRecords } from '../ledger/records/stored-records.js';
import type { PaymentFilters, PaymentsQuery } from './payment.dto.js';

const SHOWN_REASON = "IF(refund_failed, 'refund_failed', reason)";
const LAST_REFUND = 'IFNULL(refunded_at, refund_changed_at)';

/** The rows of `payments` that the list and the exports show. */
export function paymentsMatching(filters: PaymentFilters): Conditions {
  const { buyerId, saleId, status, provider, reason, reference, test, withRefunds } = filters;
  const where = new Conditions()
    .and('order_id IN (SELECT CAST(orders.id AS BINARY) FROM orders WHERE buyer_id = ?)', buyerId)
    .and('sale_id = ?', saleId)
    .and('provider = ?', provider)
    .and(`${SHOWN_REASON} = ?`, reason)
    .and('reference = ?', reference);
  if (status) where.and(HAS_STATUS_SQL[status]);
  if (test !== undefined || saleId === undefined) where.and(test === 'true' ? 'test' : 'test IS NOT TRUE');
  if (filters.from === undefined && filters.to === undefined) return where;
  const period = [timeMs(filters.from) ?? 0, timeMs(filters.to) ?? Number.MAX_SAFE_INTEGER];
  const times = withRefunds === 'true' ? ['created_at', LAST_REFUND] : ['created_at'];
  return where.and(times.map((time) => `${time} >= ? AND ${time} < ?`).join(' OR '), ...times.flatMap(() => period));
}

export async function listPayments(sql: Sql, query: PaymentsQuery): Promise<Page<PaymentView>> {
  const where = paymentsMatching(query).and('id < ?', idCursorOf(query));
  const clause = `${where.sql} ORDER BY id DESC LIMIT ${limitOf(query) + 1}`;
  const rows = await selectRecords(sql, PAYMENT, clause, where.values);
  const views = rows.map(({ saleId, record }) => paymentView(saleId, record));
  return pageById(views, query);
}
