import type { Bench, Contender, Measure } from '../bench.js';
import { untilSettled } from '../winners.js';

const BUYERS = 9000;
const PATIENCE_SECONDS = 0.5;
// A purchase that has left the queue for Redis cannot be called back.
const IN_FLIGHT_MS = 100;

export default {
  summary: '9,000 buyers send at once and hang up after 500 ms',

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct();
    await bench.selling(product)(1);
    const { told, untold, late } = await bench.repeat(() => hangUp(bench, product));

    report.figure('Of 9,000 buyers who wait 500 ms: told of their order', told);
    report.figure('Of 9,000 buyers who wait 500 ms: have an order but were not told', untold);
    report.atMost('Of 9,000 buyers who wait 500 ms: got an order over 100 ms after all had hung up', late, 0);
  },
} satisfies Measure;

async function hangUp(bench: Bench, product: Contender): Promise<{ told: number; untold: number; late: number }> {
  const saleId = await bench.openAmpleSale(product);
  const { good, wrong, abandoned, firstWrongReply } = await bench.session.crowd.run({
    ...bench.buying(product, saleId),
    count: BUYERS,
    connections: BUYERS,
    patienceSeconds: PATIENCE_SECONDS,
  });
  const allGoneMs = Date.now();
  if (wrong > 0) throw new Error(`${wrong} purchases got a wrong reply: ${firstWrongReply}`);
  if (abandoned === 0) throw new Error('Every buyer was answered in time, so none hung up');

  const orders = await untilSettled(product, saleId);
  const sql = `SELECT COUNT(*) AS count FROM ${product.database}.orders WHERE sale_id = ? AND created_at > ?`;
  const [late] = await bench.stores.query<{ count: string }>(sql, [saleId, allGoneMs + IN_FLIGHT_MS]);
  return { told: good, untold: orders - good, late: Number(late?.count) };
}
