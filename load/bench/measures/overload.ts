import { setTimeout as sleep } from 'node:timers/promises';
import { CURRENCY, PRICE } from '../../support/admin.js';
import { formatNumber, median } from '../../support/figures.js';
import { until } from '../../support/until.js';
import type { Bench, Contender, Measure } from '../bench.js';
import { compareInPairs } from '../pairs.js';
import { peakResidentMb } from '../process-usage.js';
import { RawConnection, type TimedReply } from '../raw-connection.js';
import { settleMs, type WrkResult } from '../wrk.js';

// A connection sends one request at a time, so it takes this many to offer more than the service can take.
const CONNECTIONS = 8192;
const PAIRS_PER_ROUND = 2;
const PROBES_PER_SECOND = 10;
// Probes go on connections that are open already, as a load balancer's and a shop's are.
const PROBE_CONNECTIONS = 20;

interface Overload {
  crowd: WrkResult;
  purchases: TimedReply[];
  readiness: TimedReply[];
  payments: TimedReply[];
}

export default {
  summary: 'three times the peak rate, with payments and /readyz meanwhile',

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const peaks = [await bench.peakRate(product)];
    const overloads: Overload[] = [];
    const { ratio, method } = await compareInPairs(
      session.rounds * PAIRS_PER_ROUND,
      async () => {
        const { perSecond } = await bench.selling(product)(session.seconds);
        peaks.push(perSecond);
        return perSecond;
      },
      async () => {
        const run = await overload(bench, product, 3 * Math.max(...peaks));
        overloads.push(run);
        return (run.crowd.statuses[201] ?? 0) / run.crowd.seconds;
      },
    );

    const ofCrowds = (figure: (crowd: WrkResult) => number): number[] => overloads.map(({ crowd }) => figure(crowd));
    const total = (figure: (crowd: WrkResult) => number): number =>
      ofCrowds(figure).reduce((sum, count) => sum + count);
    const [accepted, shed] = [total(({ statuses }) => statuses[201] ?? 0), total(({ statuses }) => statuses[503] ?? 0)];
    const purchases = overloads.flatMap((run) => run.purchases);
    const readiness = overloads.flatMap((run) => run.readiness);
    const payments = overloads.flatMap((run) => run.payments);
    const shedProbes = purchases.filter(({ status }) => status === 503);

    report.atLeast('Overload: orders accepted', ratio, 0.8, '× peak');
    report.atLeast('Overload: purchases shed with 503', shed, 1);
    report.atMost(
      'Overload: 503s without Retry-After',
      total(({ bare503s }) => bare503s),
      0,
    );
    report.atMost(
      'Overload: other replies, or none',
      total(({ sent, socketErrors }) => sent + socketErrors) - accepted - shed,
      0,
    );
    if (shedProbes.length > 0)
      report.atMost('Overload: slowest 503 of a probing purchase', slowest(shedProbes), 2000, 'ms');
    report.atLeast('Overload: payments taken', shareOf(payments, 201), 100, '%');
    report.atLeast('Overload: /readyz answered 200', shareOf(readiness, 200), 100, '%');
    const typical = (figure: (crowd: WrkResult) => number): string => formatNumber(median(ofCrowds(figure)));
    report.note(
      `overload: ${method}. The peak was ${formatNumber(median(peaks))} a second. ${formatNumber(CONNECTIONS)} connections, ` +
        `paced at three times that or more, got ${typical(({ sent, seconds }) => sent / seconds)} replies a second, ` +
        `p50 ${typical(({ p50Ms }) => p50Ms)} ms and p99 ${typical(({ p99Ms }) => p99Ms)} ms. ` +
        `The slowest probing purchase took ${formatNumber(slowest(purchases))} ms, ` +
        `payment ${formatNumber(slowest(payments))} ms and /readyz ${formatNumber(slowest(readiness))} ms. ` +
        `The process grew to ${formatNumber(peakResidentMb(product.pid))} MB.`,
    );
  },
} satisfies Measure;

async function overload(bench: Bench, product: Contender, rate: number): Promise<Overload> {
  const { session } = bench;
  const { url, admin } = product;
  const seconds = 2 * session.seconds;
  const saleId = await bench.openAmpleSale(product);
  await bench.sample(product, saleId, 201, { count: seconds * PROBES_PER_SECOND });
  const { data: unpaid } = await admin.call<{ data: { id: string }[] }>('GET', `/orders?saleId=${saleId}&limit=1000`);
  const load = { url, saleId, seconds, rate, connections: CONNECTIONS };
  await session.wrk.prepare(load);

  const probes = [
    (connection: RawConnection) => connection.buy(saleId, session.buyers.next()),
    (connection: RawConnection) => connection.send('GET', '/readyz'),
    (connection: RawConnection, index: number) => {
      const id = unpaid[index]?.id;
      const payment = { provider: 'bench', reference: `ref-${id}`, amount: PRICE, currency: CURRENCY };
      const headers = { authorization: `Bearer ${admin.token}` };
      return connection.send('POST', `/v1/admin/orders/${id}/payments`, headers, payment);
    },
  ];
  const probers = await Promise.all(probes.map((probe) => prober(url, unpaid.length, probe)));
  const [crowd, [purchases = [], readiness = [], payments = []]] = await Promise.all([
    session.wrk.run(load),
    sleep(settleMs(CONNECTIONS)).then(() => Promise.all(probers.map((start) => start()))),
  ]);
  // Or the next run would pay for this one's backlog.
  await until('MySQL has every order', async () => (await admin.stock(saleId)).unpersisted === 0);
  return { crowd, purchases, readiness, payments };
}

function shareOf(replies: TimedReply[], status: number): number {
  return (100 * replies.filter((reply) => reply.status === status).length) / replies.length;
}

function slowest(replies: TimedReply[]): number {
  return Math.max(...replies.map(({ ms }) => ms));
}

/** Connects now. The function that it gives sends the probes at a steady pace. */
async function prober(
  url: string,
  count: number,
  probe: (connection: RawConnection, index: number) => Promise<TimedReply>,
): Promise<() => Promise<TimedReply[]>> {
  const connections = await Promise.all(Array.from({ length: PROBE_CONNECTIONS }, () => RawConnection.open(url)));
  return async () => {
    const replies: TimedReply[] = [];
    const startedAt = performance.now();
    const probeInTurn = async (connection: RawConnection, first: number): Promise<void> => {
      for (let index = first; index < count; index += PROBE_CONNECTIONS) {
        await sleep(Math.max(0, startedAt + (index * 1000) / PROBES_PER_SECOND - performance.now()));
        replies.push(await probe(connection, index));
      }
      connection.close();
    };
    await Promise.all(connections.map(probeInTurn));
    return replies;
  };
}
