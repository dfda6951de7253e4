import type { Options } from 'k6/options';
import { buy, buyerCount, plan, post } from './crowd.ts';

// What the winners do, in turn.
const HABITS = (__ENV.HABITS ?? '').split(',');

export const options: Options = {
  scenarios: { crowd: { executor: 'per-vu-iterations', vus: buyerCount, iterations: 1 } },
};

export default function (): void {
  const order = buy();
  if (!order) return;
  const habit = HABITS[__VU % HABITS.length];
  if (habit === 'cancel') post('cancel', `/v1/orders/${order.id}/cancel`, {});
  if (habit === 'pay') {
    const payment = { provider: 'load', reference: `ref-${order.id}`, amount: order.amount, currency: order.currency };
    post('pay', `/v1/admin/orders/${order.id}/payments`, payment, plan.adminToken);
  }
}
