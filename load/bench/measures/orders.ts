import type { Measure } from '../bench.js';

export default {
  summary: 'orders accepted and stored a second, against nginx with Lua',

  async run(bench) {
    const { flashsale, 'nginx with Lua, no MySQL': nginx } = await bench.interleave({
      flashsale: bench.selling(await bench.startProduct()),
      'nginx with Lua, no MySQL': bench.selling(await bench.startNginx()),
    });

    const { report } = bench;
    report.atLeast('Orders accepted', flashsale.perSecond / nginx.perSecond, 1, '× nginx with Lua');
    report.atMost('From the last purchase until MySQL has them all', flashsale.backlogSeconds, 1, 's');
  },
} satisfies Measure;
