import type { Step } from '../public/widget.js';
import type { Buyer } from '../screen/facts.js';

/** What has happened to a buyer since this browser first saw them, each under a key that no reload changes. */
export function stepsOf({
  kept,
  orders,
  entry,
}: Pick<Buyer, 'kept' | 'orders' | 'entry'>): Map<string, Omit<Step, 'saleId'>> {
  const { ticket, pass, sinceMs = Infinity } = kept;
  const steps = new Map<string, Omit<Step, 'saleId'>>();
  const isNew = (time: string): boolean => Date.parse(time) >= sinceMs;
  if (ticket) steps.set(`joined ${ticket.ticket}`, { step: 'joined' });
  if (pass) steps.set(`admitted ${pass.expiresAt}`, { step: 'admitted' });
  if (entry && isNew(entry.createdAt)) steps.set(`entered ${entry.createdAt}`, { step: 'entered', sku: entry.sku });
  for (const { id, cartId, status, amount, cartAmount, currency, createdAt, updatedAt } of [...orders].reverse()) {
    // A cart is one step.
    if ((cartId ?? id) !== id) continue;
    const about = { orderId: id, amount: cartAmount ?? amount, currency };
    if (isNew(createdAt)) steps.set(`ordered ${id}`, { step: 'ordered', ...about });
    if (isNew(updatedAt) && (status === 'paid' || status === 'expired'))
      steps.set(`${status} ${id}`, { step: status, ...about });
  }
  return steps;
}
