import { formatNumber } from '../../support/figures.js';
import type { Measure } from '../bench.js';
import { overload } from '../overloading.js';
import { peakResidentMb } from '../process-usage.js';
import { failuresOf } from '../winners.js';

export default {
  summary: 'three times the peak rate from a crowd that does not wait for replies, with payments and /readyz meanwhile',
  core: true,

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const { peak } = await bench.interleave({ peak: bench.selling(product) });
    const rate = 3 * peak.perSecond;
    // Only the orders that are answered while the flood lasts count.
    const { crowd, payments, readiness } = await overload(bench, product, {
      rate,
      seconds: 4 * session.seconds,
      patienceSeconds: 0,
    });

    const ofPeak = (count: number): number => count / crowd.seconds / peak.perSecond;
    report.atLeast('Flood: purchases sent', ofPeak(crowd.sent), 2.9, '× peak');
    report.atLeast('Flood: orders accepted', ofPeak(crowd.good), 0.6, '× peak');
    report.atMost('Flood: peak memory of the process', peakResidentMb(product.pid), 450, 'MB');
    report.atMost('Flood: payments and /readyz that failed', failuresOf(payments) + failuresOf(readiness), 0);
    report.atMost('Flood: the slowest payment', payments.slowestMs, 2000, 'ms');
    report.atMost('Flood: the slowest /readyz', readiness.slowestMs, 2000, 'ms');
    const counts = [crowd.sent, crowd.good, crowd.shed, crowd.dropped, crowd.abandoned].map((count) =>
      formatNumber(count),
    );
    report.note(
      `flood: purchases sent / accepted / shed / cut off by the service / unanswered at the end: ${counts.join(' / ')}.`,
    );
  },
} satisfies Measure;
