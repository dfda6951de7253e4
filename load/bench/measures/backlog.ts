import { setTimeout as sleep } from 'node:timers/promises';
import type { Measure } from '../bench.js';
import { peakResidentMb } from '../process-usage.js';
import { purchases } from '../requests.js';
import { failuresOf, makeWinners, PAYMENTS_PER_SECOND, steadyPayments } from '../winners.js';

// The most that an order can carry: 20 values of 500 characters, each of three bytes.
const METADATA = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`key${at}`, '秒'.repeat(500)]));
const METADATA_BYTES = Buffer.byteLength(JSON.stringify(METADATA));
const WATCH_MS = 100;

export default {
  summary: "a sale's payments and its backlog, while its orders carry 30 KB of metadata each",
  core: true,

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const saleId = await bench.openAmpleSale(product);
    const seconds = 2 * session.seconds;
    const winners = await makeWinners(bench, product, saleId, seconds * PAYMENTS_PER_SECOND);
    const payers = await steadyPayments(bench, product, winners);

    let longestBacklog = 0;
    const watchBacklog = async (): Promise<void> => {
      for (const endMs = Date.now() + seconds * 1000; Date.now() < endMs; await sleep(WATCH_MS)) {
        longestBacklog = Math.max(longestBacklog, (await product.admin.stock(saleId)).unpersisted);
      }
    };
    const pay = async (): Promise<void> => {
      const paid = await payers.start();
      report.atMost('Orders with 30 KB of metadata: payments that failed', failuresOf(paid), 0);
      report.figure('Orders with 30 KB of metadata: the slowest payment', paid.slowestMs, 'ms');
    };
    const selling = await bench.sample(product, saleId, 201, {
      requests: purchases(saleId, { metadata: METADATA }),
      seconds,
      beside: () => Promise.all([pay(), watchBacklog()]),
    });

    report.addSeries('backlog: orders with 30 KB of metadata', [selling]);
    report.figure('Orders with 30 KB of metadata: the longest backlog', (longestBacklog * METADATA_BYTES) / 1e6, 'MB');
    report.figure('Orders with 30 KB of metadata: peak memory of the process', peakResidentMb(product.pid), 'MB');
  },
} satisfies Measure;
