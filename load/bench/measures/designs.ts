import type { Measure } from '../bench.js';

export default {
  summary: 'orders a second, against bare Fastify and the two usual designs that store in MySQL',
  onRequest: true,

  async run(bench) {
    const { textbook, flashsale, ...others } = await bench.interleave({
      flashsale: bench.selling(await bench.startProduct()),
      'ORDER_ACK=mysql': bench.selling(await bench.startProduct({ ORDER_ACK: 'mysql' })),
      'bare Fastify': bench.selling(await bench.startBaseline('fastify')),
      textbook: bench.selling(await bench.startBaseline('textbook')),
      'row lock': bench.selling(await bench.startBaseline('row-lock')),
    });

    const { report } = bench;
    report.atLeast('Orders accepted', flashsale.perSecond / others['bare Fastify'].perSecond, 0.6, '× bare Fastify');
    report.atLeast('Orders accepted', flashsale.perSecond / textbook.perSecond, 2, '× textbook');
    report.atLeast('Orders stored', flashsale.storedPerSecond / textbook.storedPerSecond, 4, '× textbook');
    const overRowLock = others['ORDER_ACK=mysql'].perSecond / others['row lock'].perSecond;
    report.atLeast('Orders with ORDER_ACK=mysql', overRowLock, 5, '× row lock');
  },
} satisfies Measure;
