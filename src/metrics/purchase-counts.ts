import { Counter, Histogram, type Registry } from 'prom-client';
import { PROBLEMS } from '../http/problems/problem.js';
import { PURCHASE_REFUSALS, type PurchaseReplies, type PurchaseResult } from '../orders/purchase/purchase-replies.js';

const OUTCOMES = ['accepted', 'refused', 'failed'] as const;
// Shown from zero, since a rate misses the first count of a series that appears late.
const RESULTS: PurchaseResult[] = [
  'created',
  'replayed',
  ...PURCHASE_REFUSALS,
  'invalid_request',
  'unauthorized',
  'not_found',
  'rate_limited',
  'unavailable',
  'internal',
];

export function countPurchases(replies: PurchaseReplies, registry: Registry): void {
  const answered = new Counter({
    name: 'flashsale_purchases_total',
    help: 'Purchases answered: created, replayed, or the code of the problem.',
    labelNames: ['result'],
    registers: [registry],
  });
  const duration = new Histogram({
    name: 'flashsale_purchase_duration_seconds',
    help: "From a purchase's whole request to its reply.",
    labelNames: ['outcome'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5],
    registers: [registry],
  });
  for (const result of RESULTS) answered.inc({ result }, 0);
  for (const outcome of OUTCOMES) duration.zero({ outcome });
  replies.on('answered', (_saleId, result, elapsedMs) => {
    answered.inc({ result });
    duration.observe({ outcome: outcomeOf(result) }, elapsedMs / 1000);
  });
}

function outcomeOf(result: PurchaseResult): (typeof OUTCOMES)[number] {
  if (result === 'created' || result === 'replayed') return 'accepted';
  return PROBLEMS[result].status >= 500 ? 'failed' : 'refused';
}
