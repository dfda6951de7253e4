import type { Bench, Contender, Measure } from '../bench.js';
import { untilSettled } from '../winners.js';

const BUYERS = 9000;
const MAX_PATIENCE_SECONDS = 0.5;
// A purchase that has left the queue for Redis cannot be called back.
const IN_FLIGHT_MS = 100;

export default {
  summary: '9,000 buyers send at once and hang up after 500 ms, or sooner on a fast machine',

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct();
    // Most of them must still be waiting.
    const patienceSeconds = Math.min(MAX_PATIENCE_SECONDS, BUYERS / (await bench.peakRate(product)) / 3);
    const { told, untold, late } = await bench.repeat(() => hangUp(bench, product, patienceSeconds));

    report.figure('9,000 buyers who hang up: their patience', patienceSeconds * 1000, 'ms');
    report.figure('9,000 buyers who hang up: told of their order', told);
    report.figure('9,000 buyers who hang up: have an order but were not told', untold);
    report.mustBeZero('9,000 buyers who hang up: got an order over 100 ms after all had hung up', late);
  },
} satisfies Measure;

async function hangUp(
  bench: Bench,
  product: Contender,
  patienceSeconds: number,
): Promise<{ told: number; untold: number; late: number }> {
  const saleId = await bench.openAmpleSale(product);
  const { good, wrong, abandoned, firstWrongReply } = await bench.session.crowd.run({
    ...bench.buying(product, saleId),
    count: BUYERS,
    connections: BUYERS,
    patienceSeconds,
  });
  const allGoneMs = Date.now();
  if (wrong > 0) throw new Error(`${wrong} purchases got a wrong reply: ${firstWrongReply}`);
  if (abandoned === 0) throw new Error('Every buyer was answered in time, so none hung up');

  const orders = await untilSettled(product, saleId);
  const sql = `SELECT COUNT(*) AS count FROM ${product.database}.orders WHERE sale_id = ? AND created_at > ?`;
  const [late] = await bench.stores.query<{ count: string }>(sql, [saleId, allGoneMs + IN_FLIGHT_MS]);
  return { told: good, untold: orders - good, late: Number(late?.count) };
}
