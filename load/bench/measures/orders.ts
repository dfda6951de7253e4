import type { Measure } from '../bench.js';

export default {
  summary: 'orders accepted and stored a second, against all three baselines',

  async run(bench) {
    const { ceiling, textbook, flashsale, ...durable } = await bench.interleave({
      ceiling: bench.selling(await bench.startBaseline('ceiling')),
      flashsale: bench.selling(await bench.startProduct()),
      textbook: bench.selling(await bench.startBaseline('textbook')),
      'row lock': bench.selling(await bench.startBaseline('row-lock')),
      'ORDER_ACK=mysql': bench.selling(await bench.startProduct({ ORDER_ACK: 'mysql' })),
    });

    const { report } = bench;
    report.atLeast('Orders accepted', flashsale.perSecond / ceiling.perSecond, 0.6, '× ceiling');
    report.atLeast('Orders accepted', flashsale.perSecond / textbook.perSecond, 2, '× textbook');
    report.atLeast('Orders stored', flashsale.storedPerSecond / textbook.storedPerSecond, 4, '× textbook');
    report.atMost('Backlog gone after the last purchase', flashsale.backlogSeconds, 1, 's');
    const overRowLock = durable['ORDER_ACK=mysql'].perSecond / durable['row lock'].perSecond;
    report.atLeast('Orders with ORDER_ACK=mysql', overRowLock, 5, '× row lock');
  },
} satisfies Measure;
