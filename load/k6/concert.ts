import type { Options } from 'k6/options';
import { buyerCount, plan, post } from './crowd.ts';

const carts = JSON.parse(__ENV.CARTS ?? '') as object[][];

export const options: Options = {
  scenarios: { presale: { executor: 'per-vu-iterations', vus: buyerCount, iterations: 1, startTime: '3s' } },
};

export default function (): void {
  const items = carts[(__VU - 1) % carts.length];
  const hasCode = __VU % Number(__ENV.ONE_GUESSES_IN) !== 0;
  post(hasCode ? 'buy' : 'guess', `/v1/sales/${plan.saleId}/carts`, { items, code: hasCode ? __ENV.CODE : 'GUESSED' });
}
