import type { Bench, Contender, Measure } from '../bench.js';
import { compareInPairs, keeping } from '../pairs.js';
import type { Sample } from '../report.js';

const AFTER_REDIS = { ORDER_ACK: 'redis' };
const FAR = { isMysqlFar: true };
const PER_SAMPLE = 10_000;
const PAIRS_PER_ROUND = 4;
const WARM_UP_PAIRS = 2;

type Named = [name: string, contender: Contender];

export default {
  summary: 'orders a second, against ORDER_ACK=redis and nginx with Lua, and with 1 ms added on the way to MySQL',

  async run(bench) {
    const product = await bench.startProduct();
    await compare(bench, ['Orders', product], ['ORDER_ACK=redis', await bench.startProduct(AFTER_REDIS)]);
    await compare(bench, ['Orders beside nginx', product], ['nginx with Lua, no MySQL', await bench.startNginx()]);
    await compare(
      bench,
      ['Orders with MySQL 1 ms away', await bench.startProduct({}, FAR)],
      ['ORDER_ACK=redis, as far away', await bench.startProduct(AFTER_REDIS, FAR)],
    );
  },
} satisfies Measure;

async function compare(bench: Bench, [measure, ours]: Named, [rival, theirs]: Named): Promise<void> {
  const { report, session } = bench;
  const selling = (contender: Contender) => async (): Promise<Sample> =>
    bench.sample(contender, await bench.openAmpleSale(contender), 201, { count: PER_SAMPLE });
  const samples = { ours: [] as Sample[], theirs: [] as Sample[] };
  const { ratio, method } = await compareInPairs(
    session.rounds * PAIRS_PER_ROUND,
    keeping(samples.theirs, selling(theirs)),
    keeping(samples.ours, selling(ours)),
    WARM_UP_PAIRS,
  );

  report.addSeries(`orders: ${measure}`, samples.ours);
  report.addSeries(`orders: ${rival}`, samples.theirs);
  report.figure(measure, ratio, `× ${rival}`);
  report.note(`orders: ${measure}, ${method}.`);
}
