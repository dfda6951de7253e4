import { formatNumber } from '../support/figures.js';
import type { Bench } from './bench.js';
import type { Sample } from './report.js';

/** Gives a rate. Pairs are numbered from 0, and those of the warm-up below that. */
type Run = (pair: number) => Promise<number>;

export interface Comparison {
  /** Of the second run's rate to the first's. */
  ratio: number;
  method: string;
}

/** One side of a comparison. Its name heads its row of the report. */
export type Side = [name: string, take: () => Promise<Sample>];

interface Plan {
  figure: string;
  unit: string;
  pairsPerRound: number;
  warmUpPairs: number;
}

/** Reports the samples of both sides, and the rate of `subject` against that of `base`. */
export async function reportPairs(
  { name, report, session }: Bench,
  plan: Plan,
  base: Side,
  subject: Side,
): Promise<void> {
  const samples = new Map<Side, Sample[]>([
    [base, []],
    [subject, []],
  ]);
  const runOf =
    (side: Side): Run =>
    async (pair) => {
      const [, take] = side;
      const sample = await take();
      if (pair >= 0) samples.get(side)!.push(sample);
      return sample.perSecond;
    };
  const pairs = session.rounds * plan.pairsPerRound;
  const { ratio, method } = await compareInPairs(pairs, runOf(base), runOf(subject), plan.warmUpPairs);

  for (const [[side], kept] of samples) report.addSeries(`${name}: ${side}`, kept);
  report.figure(plan.figure, ratio, plan.unit);
  report.note(`${name}: ${plan.figure}, ${method}.`);
}

/** A shared machine's speed drifts by more than the differences in question, so two short runs take turns to go first. */
export async function compareInPairs(pairs: number, first: Run, second: Run, warmUpPairs = 0): Promise<Comparison> {
  const logRatios: number[] = [];
  for (let pair = -warmUpPairs; pair < pairs; pair++) {
    const rates = new Map<Run, number>();
    for (const run of pair % 2 === 0 ? [first, second] : [second, first]) rates.set(run, await run(pair));
    if (pair >= 0) logRatios.push(Math.log(rates.get(second)! / rates.get(first)!));
  }
  const logRatio = mean(logRatios);
  const ratio = Math.exp(logRatio);
  const standardError = ratio * Math.sqrt(mean(logRatios.map((value) => (value - logRatio) ** 2)) / (pairs - 1));
  return {
    ratio,
    method: `the geometric mean of ${pairs} pairs, with a standard error of ${formatNumber(standardError, 3)}`,
  };
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
