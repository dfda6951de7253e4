import type { Measure } from '../bench.js';

const AFTER_REDIS = { ORDER_ACK: 'redis' };
const FAR = { isMysqlFar: true };

export default {
  summary: 'orders a second, against ORDER_ACK=redis and nginx with Lua, and with 1 ms added on the way to MySQL',

  async run(bench) {
    const medians = await bench.interleave({
      flashsale: bench.selling(await bench.startProduct()),
      'ORDER_ACK=redis': bench.selling(await bench.startProduct(AFTER_REDIS)),
      'nginx with Lua, no MySQL': bench.selling(await bench.startNginx()),
      'MySQL 1 ms away': bench.selling(await bench.startProduct({}, FAR)),
      'MySQL 1 ms away, ORDER_ACK=redis': bench.selling(await bench.startProduct(AFTER_REDIS, FAR)),
    });

    const compare = (measure: string, ours: keyof typeof medians, theirs: keyof typeof medians): void =>
      bench.report.figure(measure, medians[ours].perSecond / medians[theirs].perSecond, `× ${theirs}`);
    compare('Orders', 'flashsale', 'ORDER_ACK=redis');
    compare('Orders', 'flashsale', 'nginx with Lua, no MySQL');
    compare('Orders with ORDER_ACK=redis', 'ORDER_ACK=redis', 'nginx with Lua, no MySQL');
    compare('Orders with MySQL 1 ms away', 'MySQL 1 ms away', 'MySQL 1 ms away, ORDER_ACK=redis');
  },
} satisfies Measure;
