import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_EPOCH_MS } from '../../../src/ids/snowflake.js';
import type { Bench, Contender, CpuPerRequest, Measure } from '../bench.js';
import type { Load } from '../crowd.js';
import { request } from '../requests.js';

const SALES = 1000;
const SALES_AT_ONCE = 20;
const CLIENTS = 16;
const IDS = 10_000;

export default {
  summary: 'purchases while 16 clients ask for unknown orders among 1,000 open sales, and the cost of such a look-up',

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    await bench.openAmpleSale(product);
    await bench.drive(product, lookUps(bench, product, 1));
    const amongOne = await bench.repeat(() => costOfLookUp(bench, product));

    for (let opened = 0; opened < SALES; opened += SALES_AT_ONCE) {
      await Promise.all(Array.from({ length: SALES_AT_ONCE }, () => product.admin.openSale({ stock: 10 })));
    }
    const medians = await bench.interleave({
      'purchases alone': bench.selling(product),
      'purchases beside look-ups': async (seconds) => {
        const clients = await session.crowd.connect(lookUps(bench, product, seconds));
        return bench.selling(product, { beside: async () => bench.countReplies(await clients.start()) })(seconds);
      },
    });
    const amongMany = await bench.repeat(() => costOfLookUp(bench, product));

    const ratio = medians['purchases beside look-ups'].perSecond / medians['purchases alone'].perSecond;
    report.figure('Purchases while 16 clients ask for unknown orders, 1,000 open sales', ratio, '× without them');
    report.figure('CPU for such a look-up', amongMany.cpuUs / amongOne.cpuUs, '× with one open sale');
    report.figure('Upkeep of 1,000 open sales', amongMany.upkeepUsPerSecond / 1e4, '% of a core');
  },
} satisfies Measure;

/** The CPU of the service, Redis and MySQL, less what they spend on the open sales when nobody asks. */
async function costOfLookUp(bench: Bench, product: Contender): Promise<{ cpuUs: number; upkeepUsPerSecond: number }> {
  const cpuSpentOn = bench.meterCpu(product);
  await sleep(1000);
  const upkeepUsPerSecond = allCpu(cpuSpentOn(1));
  const sample = await bench.drive(product, lookUps(bench, product, 1));
  return { cpuUs: allCpu(sample) - upkeepUsPerSecond / sample.perSecond, upkeepUsPerSecond };
}

/** The ids are of the last seconds, as that of an order would be which MySQL does not have yet. */
function lookUps({ session }: Bench, { url }: Contender, seconds: number): Load {
  const requests = session.buyers.take(IDS).map(({ token }) => {
    const id = (BigInt(Date.now() - DEFAULT_EPOCH_MS - randomInt(2000)) << 22n) + BigInt(randomInt(2 ** 22));
    return request('GET', `/v1/orders/${id}`, { token });
  });
  return { url, requests, status: 404, text: '"code":"not_found"', seconds, connections: CLIENTS };
}

function allCpu({ serverCpuUs, redisCpuUs, mysqlCpuUs }: CpuPerRequest): number {
  return serverCpuUs + redisCpuUs + mysqlCpuUs;
}
