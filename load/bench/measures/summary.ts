import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Sale, SaleSummary } from '../../../src/client/index.js';
import { SKU } from '../../support/admin.js';
import { until } from '../../support/until.js';
import type { Bench, Contender, Measure } from '../bench.js';
import { purchases, request } from '../requests.js';
import { SOLD_OUT } from './refusals.js';

const BUYERS = 100_000;
const WINNERS = 1000;
const ON_BOTH_INSTANCES = 10_000;

export default {
  summary: "a sale's summary of 100,000 buyers on two instances, against the truth",
  onRequest: true,
  run: checkCounts,
} satisfies Measure;

async function checkCounts(bench: Bench): Promise<void> {
  const { report } = bench;
  // The kill would otherwise keep the sale open for five more minutes.
  const first = await bench.startProduct({ EXPIRY_GRACE_SECONDS: '1' });
  const second = await bench.startInstance(first.database);
  const saleId = await first.admin.openSale({
    stock: WINNERS,
    latePaymentSeconds: 0,
    items: [{ sku: SKU, price: 0, stock: WINNERS }],
  });
  const { path, body } = purchases(saleId);
  const requests = bench.session.buyers.take(BUYERS).map(({ token }) => request('POST', path, { token, body }));
  const send = async (to: Contender, from: number, end: number, status = 409, text = SOLD_OUT): Promise<void> => {
    const load = { url: to.url, requests: requests.slice(from, end), count: end - from, status, text };
    const { good } = await bench.session.crowd.run(load);
    if (good !== load.count) throw new Error(`Of ${load.count} requests, ${good} got ${status}`);
  };
  await send(first, 0, WINNERS, 201, '"status":"paid"');
  await send(first, WINNERS, BUYERS / 2 + ON_BOTH_INSTANCES);
  await send(second, BUYERS / 2, BUYERS);

  const summaryAt = ({ admin }: Contender): Promise<SaleSummary> => admin.call('GET', `/sales/${saleId}/summary`);
  const refused = BUYERS - WINNERS + ON_BOTH_INSTANCES;
  await until('every refusal is counted', async () => (await summaryAt(first)).refusals[0]?.requests === refused);
  const summary = await summaryAt(first);
  const counts: [string, number, number][] = [
    ['buyers', summary.buyers, BUYERS],
    ['winners', summary.winners, WINNERS],
    ['turnedAway', summary.turnedAway, BUYERS - WINNERS],
    ['buyers refused', summary.refusals[0]!.buyers, BUYERS - WINNERS],
    ['wantedBy', summary.items[0]!.wantedBy, BUYERS],
  ];
  for (const [name, seen, truth] of counts)
    report.figure(`The summary's error in ${name}`, 100 * Math.abs(seen / truth - 1), '%');

  for (const { pid } of [first, second]) process.kill(pid, 'SIGKILL');
  const restarted = await bench.startInstance(first.database);
  const changes = async (): Promise<number> => Number(!isDeepStrictEqual(await summaryAt(restarted), summary));
  report.mustBeZero('Summaries that differ after a restart', await changes());
  await restarted.admin.call('POST', `/sales/${saleId}/end`);
  const isClosed = async (): Promise<boolean> =>
    (await restarted.admin.call<Sale>('GET', `/sales/${saleId}`)).status === 'closed';
  await until('the sale is closed', isClosed);
  // A reading is kept for a second.
  await sleep(1000);
  report.mustBeZero('Summaries that differ after the close', await changes());
}
