import { randomInt } from 'node:crypto';
import { DEFAULT_EPOCH_MS } from '../../../src/ids/snowflake.js';
import type { Bench, Contender, Measure } from '../bench.js';
import type { Load } from '../crowd.js';
import type { Sample } from '../report.js';
import { request } from '../requests.js';

const SALES = 1000;
const SALES_AT_ONCE = 20;
const CLIENTS = 16;
const IDS = 10_000;

export default {
  summary: 'purchases while 16 clients ask for unknown orders among 1,000 open sales, and the cost of such a look-up',
  core: true,

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    await bench.openAmpleSale(product);
    const askAlone = (seconds: number): Promise<Sample> => bench.drive(product, lookUps(bench, product, seconds));
    await askAlone(1);
    const amongOne = report.addSeries('lookups: an unknown order, one open sale', [await askAlone(session.seconds)]);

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
    const amongMany = report.addSeries('lookups: an unknown order, 1,000 open sales', [
      await askAlone(session.seconds),
    ]);

    const ratio = medians['purchases beside look-ups'].perSecond / medians['purchases alone'].perSecond;
    report.atLeast('Purchases while 16 clients ask for unknown orders, 1,000 open sales', ratio, 0.9, '× without them');
    // The upkeep of the open sales is in this figure too.
    report.atMost('CPU for such a look-up', allCpu(amongMany) / allCpu(amongOne), 2, '× with one open sale');
  },
} satisfies Measure;

/** The ids are of the last seconds, as that of an order would be which MySQL does not have yet. */
function lookUps({ session }: Bench, { url }: Contender, seconds: number): Load {
  const requests = session.buyers.take(IDS).map(({ token }) => {
    const id = (BigInt(Date.now() - DEFAULT_EPOCH_MS - randomInt(2000)) << 22n) + BigInt(randomInt(2 ** 22));
    return request('GET', `/v1/orders/${id}`, { token });
  });
  return { url, requests, status: 404, text: '"code":"not_found"', seconds, connections: CLIENTS };
}

function allCpu({ serverCpuUs, redisCpuUs, mysqlCpuUs }: Sample): number {
  return serverCpuUs + redisCpuUs + mysqlCpuUs;
}
