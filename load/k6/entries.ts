import type { Options } from 'k6/options';
import { buy, buyerCount, plan, post } from './crowd.ts';

// The first buyers are scripts, which try again and again.
const SCRIPTS = Number(__ENV.SCRIPTS ?? 0);
const TRIES = Number(__ENV.TRIES ?? 1);
const STEP = __ENV.STEP;

export const options: Options = {
  scenarios: { crowd: { executor: 'per-vu-iterations', vus: buyerCount, iterations: 1 } },
};

export default function (): void {
  for (let left = __VU <= SCRIPTS ? TRIES : 1; left > 0; left--) {
    if (STEP === 'buy') buy();
    else post('enter', `/v1/sales/${plan.saleId}/entry`, { sku: plan.sku });
  }
}
