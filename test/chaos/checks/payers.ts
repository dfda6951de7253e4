import type { Books, History } from '../history.js';
import { attemptsAt, byId, refused, type Report, succeeded } from './common.js';

// The most that a request or a reply is taken to be on its way, on a machine that is busy with a fault.
const TRANSIT_MS = 500;

/**
 * No order may expire while its payment waits for an answer, if that payment got 503 while the order was still there,
 * or was first sent before the deadline and repeated within the grace. An order that was revived later had lost its unit too.
 */
export function payers(history: History, { orders, payments }: Books, report: Report): void {
  const ordersById = byId(orders);
  const wrongAmounts = payments.filter(({ reason }) => reason === 'amount_mismatch').map(({ reference }) => reference);
  for (const [reference, attempts] of [...attemptsAt('pay', history), ...attemptsAt('notify', history)]) {
    const order = ordersById.get(attempts[0]!.request.orderId);
    if (!order || order.expiredAt === null) continue;
    const { id, expiresAt, expiredAt } = order;

    // A payment that buys nothing lets the order go as it is answered, which the payer hears a little later.
    const answers = attempts.filter((attempt) => succeeded(attempt) || refused(attempt));
    const isVoid = wrongAmounts.includes(reference) || answers.some(refused);
    if (answers.some(({ answeredAtMs }) => answeredAtMs - (isVoid ? TRANSIT_MS : 0) <= expiredAt)) continue;

    const turnedAway = attempts.find(({ status, sentAtMs }) => status === 503 && sentAtMs + TRANSIT_MS <= expiredAt);
    const inTime = attempts.find(({ sentAtMs }) => sentAtMs <= expiresAt);
    const isStillTrying = attempts.some(
      ({ sentAtMs, answeredAtMs }) => sentAtMs <= expiredAt && expiredAt < answeredAtMs + history.graceMs - TRANSIT_MS,
    );
    if (turnedAway)
      report(
        'payer_dropped',
        `order ${id} expired at ${expiredAt}, after its payment's 503 at ${turnedAway.answeredAtMs}`,
      );
    else if (inTime && isStillTrying)
      report('payer_dropped', `order ${id} expired at ${expiredAt}, though it was paid in time, at ${inTime.sentAtMs}`);
  }
}
