import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Admin } from '../../support/admin.js';
import type { Measure, Trial } from '../bench.js';

const DASHBOARDS = 10;

export default {
  summary: 'orders a second with ten dashboards open on the sale, against none',

  async run(bench) {
    const product = await bench.startProduct();
    const watchedSelling: Trial = async (seconds) => {
      const saleId = await bench.openAmpleSale(product);
      const closing = new AbortController();
      setMaxListeners(Infinity, closing.signal);
      const selling = bench.sample(product, saleId, 201, { seconds }).finally(() => closing.abort());
      const watching = Array.from({ length: DASHBOARDS }, (_, at) =>
        watch(product.admin, saleId, at / DASHBOARDS, closing.signal),
      );
      return (await Promise.all([selling, ...watching]))[0];
    };

    const { alone, watched } = await bench.interleave({ alone: bench.selling(product), watched: watchedSelling });

    bench.report.atLeast('Orders with ten dashboards open', watched.perSecond / alone.perSecond, 0.95, '× with none');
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
      for (let waitMs = phase * pauseMs; await waits(waitMs); waitMs = pauseMs) await admin.call('GET', path);
    }),
  );
}
