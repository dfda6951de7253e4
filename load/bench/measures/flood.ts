import type { Measure } from '../bench.js';
import { overload } from '../overloading.js';
import { peakResidentMb } from '../process-usage.js';
import { failuresOf } from '../winners.js';

export default {
  summary: 'three times the peak rate from a crowd that does not wait for replies, with payments and /readyz meanwhile',

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const selling = bench.selling(product);
    await selling(1);
    let failures = 0;
    const medians = await bench.repeat(async () => {
      const peak = (await selling(session.seconds)).perSecond;
      // Only the orders that are answered while the flood lasts count.
      const limits = { rate: 3 * peak, seconds: 3 * session.seconds, patienceSeconds: 0 };
      const { crowd, payments, readiness } = await overload(bench, product, limits);
      failures += failuresOf(payments) + failuresOf(readiness);
      const ofPeak = (count: number): number => count / crowd.seconds / peak;
      return {
        peak,
        sent: ofPeak(crowd.sent),
        accepted: ofPeak(crowd.good),
        shed: ofPeak(crowd.shed),
        cutOff: ofPeak(crowd.dropped),
        paymentMs: payments.slowestMs,
        readinessMs: readiness.slowestMs,
      };
    });

    // Or the generator has waited for the service after all.
    report.figure('Flood: purchases sent', medians.sent, '× peak');
    report.figure('Flood: orders accepted', medians.accepted, '× peak');
    report.figure('Flood: peak memory of the process', peakResidentMb(product.pid), 'MB');
    report.mustBeZero('Flood: payments and /readyz that failed', failures);
    report.figure('Flood: the slowest payment', medians.paymentMs, 'ms');
    report.figure('Flood: the slowest /readyz', medians.readinessMs, 'ms');
  },
} satisfies Measure;
