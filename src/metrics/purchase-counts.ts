import { PROBLEMS } from '../http/problems/problem.js';
import { PURCHASE_REFUSALS, type PurchaseResult } from '../orders/purchase/purchase-replies.js';

const BOUNDS_MS = [1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, Infinity];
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

/** A metric as prom-client's registries exchange it. */
export interface MetricData {
  name: string;
  help: string;
  type: string;
  aggregator: string;
  values: { metricName?: string; labels: Record<string, string | number>; value: number }[];
}

interface Tally {
  /** Not cumulative. */
  buckets: Float64Array;
  totalMs: number;
}

/** Plain numbers, because a labelled metric of prom-client's would cost a refusal a good part of its time. */
export class PurchaseCounts {
  private readonly tallies = new Map(RESULTS.map((result) => [result, newTally()]));

  add(result: PurchaseResult, elapsedMs: number): void {
    let tally = this.tallies.get(result);
    if (!tally) this.tallies.set(result, (tally = newTally()));
    let bucket = 0;
    while (elapsedMs > BOUNDS_MS[bucket]!) bucket++;
    tally.buckets[bucket]!++;
    tally.totalMs += elapsedMs;
  }

  metrics(): MetricData[] {
    const all = [...this.tallies];
    const name = 'flashsale_purchase_duration_seconds';
    const durations = OUTCOMES.flatMap((outcome) => {
      const tallies = all.filter(([result]) => outcomeOf(result) === outcome).map(([, tally]) => tally);
      const upTo = (bucket: number): number => sum(tallies.map(({ buckets }) => sum(buckets.subarray(0, bucket + 1))));
      return [
        ...BOUNDS_MS.map((boundMs, bucket) => ({
          metricName: `${name}_bucket`,
          labels: { outcome, le: boundMs === Infinity ? '+Inf' : boundMs / 1000 },
          value: upTo(bucket),
        })),
        { metricName: `${name}_sum`, labels: { outcome }, value: sum(tallies.map(({ totalMs }) => totalMs)) / 1000 },
        { metricName: `${name}_count`, labels: { outcome }, value: upTo(BOUNDS_MS.length) },
      ];
    });
    return [
      {
        name: 'flashsale_purchases_total',
        help: 'Purchases answered: created, replayed, or the code of the problem.',
        type: 'counter',
        aggregator: 'sum',
        values: all.map(([result, { buckets }]) => ({ labels: { result }, value: sum(buckets) })),
      },
      {
        name,
        help: "From a purchase's whole request to its reply.",
        type: 'histogram',
        aggregator: 'sum',
        values: durations,
      },
    ];
  }
}

function newTally(): Tally {
  return { buckets: new Float64Array(BOUNDS_MS.length), totalMs: 0 };
}

function outcomeOf(result: PurchaseResult): (typeof OUTCOMES)[number] {
  if (result === 'created' || result === 'replayed') return 'accepted';
  return PROBLEMS[result].status >= 500 ? 'failed' : 'refused';
}

function sum(numbers: Iterable<number>): number {
  return [...numbers].reduce((total, number) => total + number, 0);
}
