import type { Contender, Measure, Trial } from '../bench.js';

export default {
  summary: 'p99 of a purchase, with each server at half of its own peak rate',
  onRequest: true,

  async run(bench) {
    const atHalfPeak = async (contender: Contender): Promise<Trial> =>
      bench.selling(contender, { rate: (await bench.peakRate(contender)) / 2 });
    const { flashsale, textbook } = await bench.interleave({
      flashsale: await atHalfPeak(await bench.startProduct()),
      textbook: await atHalfPeak(await bench.startBaseline('textbook')),
    });
    bench.report.figure('p99 at half of the peak rate', flashsale.p99Ms / textbook.p99Ms, '× textbook');
  },
} satisfies Measure;
