import type { Bench, Contender, Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';
import type { Sample } from '../report.js';

const AFTER_REDIS = { ORDER_ACK: 'redis' };
const FAR = { isMysqlFar: true };
export const PER_SAMPLE = 10_000;
const PAIRS = { pairsPerRound: 4, warmUpPairs: 2 };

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

/** Every buyer wins, in a new sale each time. */
export function selling(bench: Bench, contender: Contender): () => Promise<Sample> {
  return async () => bench.sample(contender, await bench.openAmpleSale(contender), 201, { count: PER_SAMPLE });
}

function compare(bench: Bench, [figure, ours]: Named, [rival, theirs]: Named): Promise<void> {
  return reportPairs(
    bench,
    { ...PAIRS, figure, unit: `× ${rival}` },
    [rival, selling(bench, theirs)],
    [figure, selling(bench, ours)],
  );
}
