import type { Bench, Contender, Measure } from '../bench.js';
import { compareInPairs, keeping } from '../pairs.js';
import type { Sample } from '../report.js';
import { openSoldOut } from './refusals.js';

// A sample is a count, which `--seconds` scales, so that both builds' sales grow alike.
const REQUESTS_PER_SECOND = 3000;
const PAIRS_PER_ROUND = 6;
const WARM_UP_PAIRS = 2;

export default {
  summary: 'refusals and orders a second, against the last release',
  onRequest: true,

  async run(bench) {
    const builds = { release: await bench.startRelease(), current: await bench.startProduct() };
    await compare(bench, builds, 'Refusals', 409, (contender) => openSoldOut(bench, contender));
    await compare(bench, builds, 'Orders', 201, (contender) => bench.openAmpleSale(contender));
  },
} satisfies Measure;

async function compare(
  bench: Bench,
  builds: Record<'release' | 'current', Contender>,
  name: string,
  status: number,
  openSale: (contender: Contender) => Promise<string>,
): Promise<void> {
  const { report, session } = bench;
  const count = session.seconds * REQUESTS_PER_SECOND;
  const samples = { release: [] as Sample[], current: [] as Sample[] };
  const runOf = async (build: keyof typeof builds) => {
    const saleId = await openSale(builds[build]);
    return keeping(samples[build], () => bench.sample(builds[build], saleId, status, { count }));
  };

  const pairs = session.rounds * PAIRS_PER_ROUND;
  const { ratio, method } = await compareInPairs(pairs, await runOf('release'), await runOf('current'), WARM_UP_PAIRS);

  report.addSeries(`release: ${name}, the release`, samples.release);
  report.addSeries(`release: ${name}, this build`, samples.current);
  report.atLeast(name, ratio, 0.95, '× release');
  report.note(`release: ${name}, ${method}.`);
}
