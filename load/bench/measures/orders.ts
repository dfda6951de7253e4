import type { Bench, Contender, Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';

const AFTER_REDIS = { ORDER_ACK: 'redis' };
const FAR = { isMysqlFar: true };
const PER_SAMPLE = 10_000;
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

function compare(bench: Bench, [figure, ours]: Named, [rival, theirs]: Named): Promise<void> {
  return reportPairs(
    bench,
    { ...PAIRS, figure, unit: `× ${rival}` },
    [rival, () => bench.sell(theirs, { count: PER_SAMPLE })],
    [figure, () => bench.sell(ours, { count: PER_SAMPLE })],
  );
}
