import type { Measure } from '../bench.js';

export default {
  summary: 'orders a second, against bare Fastify and the two usual designs that store in MySQL',
  onRequest: true,

  async run(bench) {
    const { textbook, flashsale, ...others } = await bench.interleave({
      flashsale: bench.selling(await bench.startProduct()),
      'bare Fastify': bench.selling(await bench.startBaseline('fastify')),
      textbook: bench.selling(await bench.startBaseline('textbook')),
      'row lock': bench.selling(await bench.startBaseline('row-lock')),
    });

    const { report } = bench;
    report.figure('Orders accepted', flashsale.perSecond / others['bare Fastify'].perSecond, '× bare Fastify');
    report.figure('Orders accepted', flashsale.perSecond / textbook.perSecond, '× textbook');
    report.figure('Orders stored', flashsale.storedPerSecond / textbook.storedPerSecond, '× textbook');
    report.figure('Orders accepted', flashsale.perSecond / others['row lock'].perSecond, '× row lock');
  },
} satisfies Measure;
