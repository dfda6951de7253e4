import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import type { Admin } from '../../support/admin.js';
import type { Measure } from '../bench.js';
import { compareInPairs } from '../pairs.js';

const DASHBOARDS = 10;
const PAIRS_PER_ROUND = 20;
const WARM_UP_PAIRS = 3;

export default {
  summary: 'orders a second with ten dashboards open on the sale, against none',
  onRequest: true,

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const saleId = await bench.openAmpleSale(product);
    const rateWith = async (dashboards: number, offset: number): Promise<number> => {
      const crowd = await session.crowd.connect({ ...bench.buying(product, saleId), seconds: 1 });
      const closing = new AbortController();
      setMaxListeners(Infinity, closing.signal);
      const selling = crowd.start().finally(() => closing.abort());
      const watching = Array.from({ length: dashboards }, (_, at) =>
        watch(product.admin, saleId, (at + offset) / dashboards, closing.signal),
      );
      const [result] = await Promise.all([selling, ...watching]);
      return bench.countReplies(result).good / result.seconds;
    };

    const pairs = session.rounds * PAIRS_PER_ROUND;
    const { ratio, method } = await compareInPairs(
      pairs,
      () => rateWith(0, 0),
      (pair) => rateWith(DASHBOARDS, Math.max(pair, 0) / pairs),
      WARM_UP_PAIRS,
    );
    report.figure('Orders with ten dashboards open', ratio, '× with none');
    report.note(`dashboards: ${method}.`);
  },
} satisfies Measure;

/** Asks what the dashboard's live page asks, as often. `phase` spreads the dashboards evenly over each interval. */
async function watch(admin: Admin, saleId: string, phase: number, closed: AbortSignal): Promise<void> {
  const everyMs = {
    [`/sales/${saleId}/stock`]: 2000,
    [`/sales/${saleId}/activity?seconds=120`]: 2000,
    [`/sales/${saleId}`]: 5000,
    '/health': 5000,
    [`/sales/${saleId}/trend`]: 15_000,
  };
  const waits = (ms: number): Promise<boolean> => sleep(ms, true, { signal: closed }).catch(() => false);
  await Promise.all(
    Object.entries(everyMs).map(async ([path, pauseMs]) => {
      for (let waitMs = phase * pauseMs; await waits(waitMs); waitMs = pauseMs) await read(admin, path);
    }),
  );
}

/** Nothing is parsed: a real dashboard does that on its own machine, and not on the cores that are being measured. */
async function read({ url, token }: Admin, path: string): Promise<void> {
  const { statusCode, body } = await request(`${url}/v1/admin${path}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  await body.dump();
  if (statusCode !== 200) throw new Error(`${path} got ${statusCode}`);
}
