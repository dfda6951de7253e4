import { setTimeout as sleep } from 'node:timers/promises';
import type { Contender, Measure } from '../bench.js';
import { peakResidentMb } from '../process-usage.js';
import { purchases } from '../requests.js';
import { failuresOf, makeWinners, PAYMENTS_PER_SECOND, steadyPayments, untilStored } from '../winners.js';

// The most that an order can carry: 20 values of 500 characters, each of three bytes.
const METADATA = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`key${at}`, '秒'.repeat(500)]));
const METADATA_BYTES = Buffer.byteLength(JSON.stringify(METADATA));
const WATCH_MS = 100;

export default {
  summary: "a sale's payments and its backlog, while its orders carry 30 KB of metadata each",

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const seconds = 2 * session.seconds;
    let failures = 0;
    const medians = await bench.repeat(async () => {
      const saleId = await bench.openAmpleSale(product);
      const winners = await makeWinners(bench, product, saleId, seconds * PAYMENTS_PER_SECOND);
      const payers = await steadyPayments(bench, product, winners);
      const requests = purchases(saleId, { metadata: METADATA });
      const buyers = await session.crowd.connect({ ...bench.buying(product, saleId), requests, seconds });
      const [bought, paid, changes] = await Promise.all([
        buyers.start(),
        payers.start(),
        longestBacklog(product, saleId, seconds),
      ]);
      failures += failuresOf(paid);
      await untilStored(product, saleId);
      return {
        ordersPerSecond: bench.countReplies(bought).good / bought.seconds,
        paymentMs: paid.slowestMs,
        backlogMb: (changes * METADATA_BYTES) / 1e6,
      };
    });

    report.figure('Orders with 30 KB of metadata: accepted', medians.ordersPerSecond, 'a second');
    report.mustBeZero('Orders with 30 KB of metadata: payments that failed', failures);
    report.figure('Orders with 30 KB of metadata: the slowest payment', medians.paymentMs, 'ms');
    report.figure('Orders with 30 KB of metadata: the longest backlog', medians.backlogMb, 'MB');
    report.figure('Orders with 30 KB of metadata: peak memory of the process', peakResidentMb(product.pid), 'MB');
  },
} satisfies Measure;

async function longestBacklog({ admin }: Contender, saleId: string, seconds: number): Promise<number> {
  let longest = 0;
  for (const endMs = Date.now() + seconds * 1000; Date.now() < endMs; await sleep(WATCH_MS)) {
    longest = Math.max(longest, (await admin.stock(saleId)).unpersisted);
  }
  return longest;
}
