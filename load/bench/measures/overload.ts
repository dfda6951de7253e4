import type { Measure } from '../bench.js';
import { type Overload, overload } from '../overloading.js';
import { compareInPairs } from '../pairs.js';
import { peakResidentMb } from '../process-usage.js';
import { failuresOf } from '../winners.js';

const CONNECTIONS = 8192;

export default {
  summary: '8,192 connections that each wait for their reply, with payments and /readyz meanwhile',
  onRequest: true,

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    await bench.peakRate(product);
    const runs: Overload[] = [];
    const { ratio, method } = await compareInPairs(
      session.rounds,
      async () => (await bench.selling(product)(session.seconds)).perSecond,
      async () => {
        const run = await overload(bench, product, { seconds: 2 * session.seconds, connections: CONNECTIONS });
        runs.push(run);
        return bench.countReplies(run.crowd).good / run.crowd.seconds;
      },
    );

    const worst = (figure: (run: Overload) => number): number => Math.max(...runs.map(figure));
    const failures = worst(({ payments, readiness }) => failuresOf(payments) + failuresOf(readiness));
    report.figure('8,192 connections: orders accepted', ratio, '× peak');
    report.mustBeZero('8,192 connections: payments and /readyz that failed', failures);
    report.figure(
      '8,192 connections: the slowest purchase',
      worst(({ crowd }) => crowd.slowestMs),
      'ms',
    );
    report.figure(
      '8,192 connections: the slowest payment',
      worst(({ payments }) => payments.slowestMs),
      'ms',
    );
    report.figure('8,192 connections: peak memory of the process', peakResidentMb(product.pid), 'MB');
    report.note(`overload: ${method}.`);
  },
} satisfies Measure;
