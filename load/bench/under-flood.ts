import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench, Contender } from './bench.js';
import type { CrowdResult, Load } from './crowd.js';
import { type PreparedRequest, request } from './requests.js';
import { stripeNotification } from './stripe.js';
import { makeWinners, untilStored, type Winner } from './winners.js';

const PAYERS = 20;
const GAP_MS = 100;
// All pay before their deadline, the last of them shortly before it.
const PAYERS_SALE = { paymentWindowSeconds: 3, paymentGraceSeconds: 1 };
const PROVIDER_PATIENCE_MS = 5000;
const PROVIDER_REPEATS_AFTER_MS = 15_000;

export interface Flooded {
  crowd: CrowdResult;
  /** Payers whose order expired, even if their payment revived it later. */
  lostUnits: number;
  slowestPaymentMs: number;
  slowestReadinessMs: number;
}

/**
 * A crowd connects all at once and keeps asking. Meanwhile Stripe reports payments and a load balancer asks for /readyz,
 * at the crowd's address and each time on a new connection.
 */
export async function underFlood(bench: Bench, product: Contender, load: Load & { seconds: number }): Promise<Flooded> {
  const flood = await bench.session.crowd.connect({ ...load, isStorm: true });
  const saleId = await product.admin.openSale({ stock: PAYERS, ...PAYERS_SALE });
  const payers = await makeWinners(bench, product, saleId, PAYERS);
  const checks = Array.from({ length: (load.seconds * 1000) / GAP_MS }, () => request('GET', '/readyz'));

  const [crowd, slowestPaymentMs, slowestReadinessMs] = await Promise.all([
    flood.start(),
    slowestOf(payers, (payer) => pay(load.url, payer)),
    slowestOf(checks, async (check) => {
      const status = await statusOnNewConnection(load.url, check, PROVIDER_REPEATS_AFTER_MS);
      if (status !== 200 && status !== undefined) bench.report.fault('/readyz in a flood', `it got ${status}`);
    }),
  ]);

  bench.countReplies(crowd);
  if (crowd.bare503s > 0) throw new Error(`${crowd.bare503s} requests got 503 without Retry-After`);
  await untilStored(product, saleId);
  const expired = await product.admin.call<{ data: unknown[] }>('GET', `/events?saleId=${saleId}&type=order.expired`);
  const { sold } = await product.admin.stock(saleId);
  return { crowd, lostUnits: Math.max(expired.data.length, PAYERS - sold), slowestPaymentMs, slowestReadinessMs };
}

export function reportFloods({ report }: Bench, name: string, runs: Flooded[]): void {
  const worst = (figure: (run: Flooded) => number): number => Math.max(...runs.map(figure));
  const [paymentMs, readinessMs] = [worst((run) => run.slowestPaymentMs), worst((run) => run.slowestReadinessMs)];
  const lostUnits = runs.reduce((sum, run) => sum + run.lostUnits, 0);
  report.figure(`${name}: the slowest payment`, paymentMs, 'ms');
  report.figure(`${name}: the slowest /readyz`, readinessMs, 'ms');
  report.mustBeZero(`${name}: payers who lost the unit`, lostUnits);
}

/** Starts one action after another at a steady pace, whatever becomes of those before. */
async function slowestOf<T>(items: T[], act: (item: T) => Promise<void>): Promise<number> {
  const timed = items.map(async (item, at) => {
    await sleep((at + 1) * GAP_MS);
    const startedMs = performance.now();
    await act(item);
    return performance.now() - startedMs;
  });
  return Math.max(...(await Promise.all(timed)));
}

async function pay(url: string, payer: Winner): Promise<void> {
  const notify = (): Promise<number | undefined> =>
    statusOnNewConnection(url, stripeNotification(payer), PROVIDER_PATIENCE_MS);
  if ((await notify()) === 200) return;
  await sleep(PROVIDER_REPEATS_AFTER_MS);
  await notify();
}

/** Undefined if no reply came. */
function statusOnNewConnection(
  url: string,
  { bytes }: PreparedRequest,
  patienceMs: number,
): Promise<number | undefined> {
  const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port), timeout: patienceMs });
  socket.write(bytes);
  return new Promise<number | undefined>((resolve) => {
    socket.once('data', (reply) => resolve(Number(reply.toString().split(' ', 2)[1])));
    for (const event of ['timeout', 'error', 'close']) socket.on(event, () => resolve(undefined));
  }).finally(() => socket.destroy());
}
