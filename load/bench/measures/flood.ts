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
    report.atLeast('Flood: purchases sent', medians.sent, 2.9, '× peak');
    report.atLeast('Flood: orders accepted', medians.accepted, 0.6, '× peak');
    report.atMost('Flood: peak memory of the process', peakResidentMb(product.pid), 450, 'MB');
    report.atMost('Flood: payments and /readyz that failed', failures, 0);
    report.atMost('Flood: the slowest payment', medians.paymentMs, 2000, 'ms');
    report.atMost('Flood: the slowest /readyz', medians.readinessMs, 2000, 'ms');
  },
} satisfies Measure;
