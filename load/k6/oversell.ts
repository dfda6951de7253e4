import type { Options } from 'k6/options';
import { buy, buyerCount } from './crowd.ts';

const WAVE_STARTS = ['2.8s', '2.9s', '3.0s'];

export const options: Options = {
  scenarios: Object.fromEntries(
    WAVE_STARTS.map((startTime, index) => [
      `wave${index + 1}`,
      { executor: 'per-vu-iterations', vus: buyerCount / WAVE_STARTS.length, iterations: 1, startTime },
    ]),
  ),
};

export default function (): void {
  buy();
}
