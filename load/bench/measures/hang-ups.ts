import { until } from '../../support/until.js';
import type { Measure } from '../bench.js';
import { untilStored } from '../winners.js';

const BUYERS = 9000;
const PATIENCE_SECONDS = 0.5;
// A purchase that has left the queue for Redis cannot be called back.
const IN_FLIGHT_MS = 100;
const QUIET_MS = 1000;

export default {
  summary: '9,000 buyers send at once and hang up after 500 ms',
  core: true,

  async run(bench) {
    const { report, session, stores } = bench;
    const product = await bench.startProduct();
    await bench.selling(product)(1);
    const saleId = await bench.openAmpleSale(product);
    const { good, wrong, abandoned, firstWrongReply } = await session.crowd.run({
      ...bench.buying(product, saleId),
      count: BUYERS,
      connections: BUYERS,
      patienceSeconds: PATIENCE_SECONDS,
    });
    const allGoneMs = Date.now();
    if (wrong > 0) throw new Error(`${wrong} purchases got a wrong reply: ${firstWrongReply}`);
    if (good === 0) throw new Error('No buyer was served in time');
    if (abandoned === 0) throw new Error('Every buyer was answered in time, so none hung up');

    let [orders, changedAtMs] = [0, 0];
    await until('no more orders are made', async () => {
      const { reserved } = await product.admin.stock(saleId);
      if (reserved !== orders) [orders, changedAtMs] = [reserved, Date.now()];
      return Date.now() - changedAtMs > QUIET_MS;
    });
    await untilStored(product, saleId);
    const sql = `SELECT COUNT(*) AS count FROM ${product.database}.orders WHERE sale_id = ? AND created_at > ?`;
    const [late] = await stores.query<{ count: string }>(sql, [saleId, allGoneMs + IN_FLIGHT_MS]);

    report.figure('Of 9,000 buyers who wait 500 ms: told of their order', good);
    report.figure('Of 9,000 buyers who wait 500 ms: have an order but were not told', orders - good);
    report.atMost(
      'Of 9,000 buyers who wait 500 ms: got an order over 100 ms after all had hung up',
      Number(late?.count),
      0,
    );
  },
} satisfies Measure;
