import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PROJECT_DIR } from '../../support/processes.js';
import { until, within } from '../../support/until.js';
import type { Bench, Contender, Measure } from '../bench.js';
import type { Sample } from '../report.js';
import { seedSale } from '../seeded-orders.js';

const ORDERS = 1_000_000;
// Selling all the time would fill Redis. The runs are spread over the prune instead.
const BETWEEN_RUNS_MS = 10_000;

export default {
  summary: 'purchases while `flashsale prune` deletes a closed sale of 1,000,000 orders',
  onRequest: true,

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const saleId = await closedSale(bench, product);
    const sell = (): Promise<Sample> => bench.selling(product)(session.seconds);
    const alone: Sample[] = [];
    const sellAlone = async (): Promise<void> => {
      for (let round = 0; round < session.rounds; round++) alone.push(await sell());
    };
    await bench.peakRate(product);
    await sellAlone();

    const startedMs = performance.now();
    let pruneSeconds: number | undefined;
    const pruning = prune(bench, product).finally(() => (pruneSeconds = (performance.now() - startedMs) / 1000));
    const beside: Sample[] = [];
    const sellBeside = async (): Promise<void> => {
      while (!(await within(BETWEEN_RUNS_MS, () => Promise.resolve(pruneSeconds !== undefined)))) {
        const sample = await sell();
        if (pruneSeconds === undefined) beside.push(sample);
      }
    };
    await Promise.all([pruning, sellBeside()]);
    await sellAlone();

    const left = await product.countOrders!(saleId);
    if (left !== 0 || beside.length === 0) throw new Error(`${left} orders are left after ${beside.length} runs`);
    const usual = report.addSeries('prune: purchases before and after', alone);
    const slowed = report.addSeries('prune: purchases meanwhile', beside);
    report.figure('Purchases while 1,000,000 orders are pruned', slowed.perSecond / usual.perSecond, '× alone');
    report.figure('Those orders stored in MySQL', slowed.storedPerSecond / usual.storedPerSecond, '× alone');
    report.figure('Pruning 1,000,000 orders', pruneSeconds!, 's');
  },
} satisfies Measure;

async function closedSale(bench: Bench, product: Contender): Promise<string> {
  const { admin } = product;
  const { saleId } = await seedSale(bench, product, ORDERS);
  await admin.call('PATCH', `/sales/${saleId}`, { latePaymentSeconds: 0 });
  await admin.call('POST', `/sales/${saleId}/end`);
  const statusOf = async (): Promise<string> =>
    (await admin.call<{ status: string }>('GET', `/sales/${saleId}`)).status;
  await until('the sale has closed', async () => (await statusOf()) === 'closed');
  return saleId;
}

async function prune(bench: Bench, product: Contender): Promise<void> {
  const args = [join(PROJECT_DIR, 'dist/src/cli/main.js'), 'prune', '--closed-before', '2999-01-01'];
  const running = promisify(execFile)(process.execPath, args, {
    cwd: bench.workspace.dir,
    env: bench.settingsOf(product),
  });
  bench.workspace.defer(() => running.child.kill('SIGKILL'));
  await running;
}
