import { findFreePort } from '../../../src/embedded/free-port.js';
import { Nginx } from '../../../test/support/nginx.js';
import type { Bench, Contender, Measure } from '../bench.js';
import { compareInPairs } from '../pairs.js';
import { peakResidentMb } from '../process-usage.js';
import { STRIPE_WEBHOOK_SECRET } from '../stripe.js';
import { type Flooded, reportFloods, underFlood } from '../under-flood.js';
import { untilStored } from '../winners.js';

// It outlasts the payers' deadlines.
const FLOOD_SECONDS = 5;

export default {
  summary: '4,000 and 8,000 connections buy, directly and through ops/nginx.conf, while payments come on new ones',

  async run(bench) {
    const { report, session } = bench;
    const direct = await bench.startProduct({ STRIPE_WEBHOOK_SECRET });
    await bench.selling(direct)(1);
    reportFloods(bench, '4,000 connections, one port', [await buyInFlood(bench, direct, 4000)]);

    const proxied = await startBehindNginx(bench);
    await bench.selling(proxied)(1);
    reportFloods(bench, '4,000 connections through nginx', [await buyInFlood(bench, proxied, 4000)]);

    const runs: Flooded[] = [];
    const { ratio, method } = await compareInPairs(
      session.rounds,
      async () => (await bench.selling(proxied)(session.seconds)).perSecond,
      async () => {
        const run = await buyInFlood(bench, proxied, 8000);
        runs.push(run);
        return run.crowd.good / run.crowd.seconds;
      },
    );
    const name = '8,000 connections through nginx';
    reportFloods(bench, name, runs);
    report.figure(`${name}: orders`, ratio, '× 256 through nginx');
    report.figure(`${name}: the slowest purchase`, Math.max(...runs.map(({ crowd }) => crowd.slowestMs)), 'ms');
    report.figure(`${name}: peak memory of the process`, peakResidentMb(proxied.pid), 'MB');
    report.note(`flood: the orders are ${method}.`);
  },
} satisfies Measure;

async function startBehindNginx(bench: Bench): Promise<Contender> {
  const adminPort = await findFreePort();
  const product = await bench.startProduct({ STRIPE_WEBHOOK_SECRET, ADMIN_PORT: String(adminPort) });
  const nginx = new Nginx();
  bench.workspace.defer(() => nginx.stop());
  await nginx.start([{ url: product.url, adminUrl: `http://127.0.0.1:${adminPort}` }]);
  return { ...product, url: nginx.url };
}

async function buyInFlood(bench: Bench, product: Contender, connections: number): Promise<Flooded> {
  const saleId = await bench.openAmpleSale(product);
  const run = await underFlood(bench, product, {
    ...bench.buying(product, saleId),
    connections,
    seconds: FLOOD_SECONDS,
  });
  await untilStored(product, saleId);
  const kept = await product.countOrders!(saleId);
  if (kept < run.crowd.good) throw new Error(`${run.crowd.good} orders were accepted, but ${kept} are kept`);
  return run;
}
