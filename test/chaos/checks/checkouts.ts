import type { Books, Exchange, History } from '../history.js';
import { cartsOf, refused, type Report, succeeded } from './common.js';

/** In this workload two tabs race for an order, and the winner's reference is replaced at most once. */
export function checkouts({ exchanges }: History, { orders }: Books, report: Report): void {
  const carts = cartsOf(orders);
  const all = exchanges.filter((exchange) => exchange.action === 'checkout' && !refused(exchange));
  const isReplacement = ({ request }: Exchange) => request.replaces !== undefined;

  for (const { intent, body } of all.filter(succeeded)) {
    if (!carts.has(body.id)) report('lost_payment', `checkout ${intent} was acknowledged, but its order is not stored`);
  }
  for (const [id, cart] of carts) {
    const { checkoutReference: stored, expiresAt } = cart[0];
    const attempts = all.filter(({ request }) => cart.some((order) => order.id === request.orderId));
    const done = attempts.filter(succeeded);
    const tabs = new Set(done.filter((attempt) => !isReplacement(attempt)).map(({ intent }) => intent));
    if (tabs.size > 1) report('doubled', `order ${id} was in the checkouts ${[...tabs].join(' and ')}`);

    for (const { intent, body } of done) {
      const isReplaced = attempts.some(({ request }) => request.replaces === intent && request.reference === stored);
      if ((stored !== intent && !isReplaced) || expiresAt < Date.parse(body.expiresAt))
        report('lost_payment', `checkout ${intent} is not stored as it was acknowledged`);
    }
    if (stored !== null && !attempts.some(({ intent }) => intent === stored))
      report('unasked', `checkout ${stored} is stored, but was refused or never sent`);
  }
}
