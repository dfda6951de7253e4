import type { Sql } from '../../database/session.js';
import { eventView, readEvents } from '../../ledger/flush/event-log.js';
import type { PaymentView } from '../../ledger/payment-view.js';

const TYPES = ['payment.refunded', 'payment.partially_refunded', 'payment.refund_failed'] as const;
const EVENTS_PER_READ = 1000;

/**
 * The money that went back in each second, less the refunds that failed then. A payment's row holds only its total, so
 * this reads the sale's refund events, which every release writes.
 */
export async function refundsBySecond(sql: Sql, saleId: string, currency: string): Promise<Map<number, number>> {
  const bySecond = new Map<number, number>();
  const byPayment = new Map<string, number>();
  for (let afterId = 0; ;) {
    const events = await readEvents(sql, afterId, EVENTS_PER_READ, { saleId, types: TYPES });
    for (const { createdAt, data } of events.map(eventView)) {
      const payment = data as PaymentView;
      if (payment.currency !== currency) continue;
      const second = Math.floor(Date.parse(createdAt) / 1000);
      const step = payment.refundedAmount - (byPayment.get(payment.id) ?? 0);
      bySecond.set(second, (bySecond.get(second) ?? 0) + step);
      byPayment.set(payment.id, payment.refundedAmount);
    }
    if (events.length < EVENTS_PER_READ) return bySecond;
    afterId = events.at(-1)!.id;
  }
}
