import { setTimeout as sleep } from 'node:timers/promises';
import { CURRENCY, PRICE } from '../../support/admin.js';
import { formatNumber, percentile } from '../../support/figures.js';
import type { Measure } from '../bench.js';
import { RawConnection, type TimedReply } from '../raw-connection.js';
import { settleMs } from '../wrk.js';

// A connection sends one request at a time, so it takes this many to offer more than the service can take.
const CONNECTIONS = 8192;
const PROBES_PER_SECOND = 10;
// Probes go on connections that are open already, as a load balancer's and a shop's are.
const PROBE_CONNECTIONS = 20;

export default {
  summary: 'three times the peak rate, with payments and /readyz meanwhile',

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const { url, admin } = product;
    const peak = await bench.peakRate(product);
    const seconds = 2 * session.seconds;
    const saleId = await bench.openAmpleSale(product);
    await bench.sample(product, saleId, 201, { count: seconds * PROBES_PER_SECOND });
    const { data: unpaid } = await admin.call<{ data: { id: string }[] }>('GET', `/orders?saleId=${saleId}&limit=1000`);
    const load = { url, saleId, seconds, rate: 3 * peak, connections: CONNECTIONS };
    await session.wrk.prepare(load);

    const probes = [
      (connection: RawConnection) => connection.buy(saleId, session.buyers.next()),
      (connection: RawConnection) => connection.send('GET', '/readyz'),
      (connection: RawConnection, index: number) => {
        const id = unpaid[index]?.id;
        const payment = { provider: 'bench', reference: `ref-${id}`, amount: PRICE, currency: CURRENCY };
        return connection.send(
          'POST',
          `/v1/admin/orders/${id}/payments`,
          { authorization: `Bearer ${admin.token}` },
          payment,
        );
      },
    ];
    const probers = await Promise.all(probes.map((probe) => prober(url, unpaid.length, probe)));
    const [crowd, [purchases = [], readiness = [], payments = []]] = await Promise.all([
      session.wrk.run(load),
      sleep(settleMs(CONNECTIONS)).then(() => Promise.all(probers.map((start) => start()))),
    ]);

    const [accepted = 0, shed = 0] = [crowd.statuses[201], crowd.statuses[503]];
    const shareOf = (replies: TimedReply[], status: number): number =>
      (100 * replies.filter((reply) => reply.status === status).length) / replies.length;
    const slowest = (replies: TimedReply[]): number =>
      percentile(
        replies.map(({ ms }) => ms),
        100,
      );
    report.atLeast('Overload: orders accepted', accepted / crowd.seconds / peak, 0.8, '× peak');
    report.atLeast('Overload: purchases shed with 503', shed, 1);
    report.atMost('Overload: 503s without Retry-After', crowd.bare503s, 0);
    report.atMost('Overload: other replies, or none', crowd.sent - accepted - shed + crowd.socketErrors, 0);
    const shedProbes = purchases.filter(({ status }) => status === 503);
    if (shedProbes.length > 0)
      report.atMost('Overload: slowest 503 of a probing purchase', slowest(shedProbes), 2000, 'ms');
    report.atLeast('Overload: payments taken', shareOf(payments, 201), 100, '%');
    report.atLeast('Overload: /readyz answered 200', shareOf(readiness, 200), 100, '%');
    report.note(
      `overload: peak ${formatNumber(peak)} a second. ${formatNumber(CONNECTIONS)} connections, paced at three times ` +
        `that, got ${formatNumber(crowd.sent / crowd.seconds)} replies a second, p50 ${formatNumber(crowd.p50Ms)} ms and ` +
        `p99 ${formatNumber(crowd.p99Ms)} ms. The slowest probing purchase took ${formatNumber(slowest(purchases))} ms. The slowest payment took ${formatNumber(slowest(payments))} ms and the ` +
        `slowest /readyz ${formatNumber(slowest(readiness))} ms.`,
    );
  },
} satisfies Measure;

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
