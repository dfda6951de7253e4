import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startRedis } from '../../../src/embedded/index.js';
import { SKU } from '../../support/admin.js';
import { until } from '../../support/until.js';
import type { Contender, Measure } from '../bench.js';
import { request } from '../requests.js';

const SALES = 1000;
const SALES_AT_ONCE = 40;
const FLOOD_CONNECTIONS = 2500;
const FLOOD_SECONDS = 8;
const MADE_UP_IDS = 100_000;

export default {
  summary: 'how soon a sale sells after Redis restarts, in a flood of made-up sale ids and among 1,000 open sales',
  onRequest: true,

  async run(bench) {
    const { report, session, workspace } = bench;
    const dir = join(workspace.dir, 'restarted-redis');
    let redis = await startRedis({ dir });
    workspace.defer(() => redis.stop());
    const product = await bench.startProduct({ REDIS_URL: redis.url, ORDER_ACK: 'mysql' });
    const saleId = await bench.openAmpleSale(product);

    /** From when Redis takes connections again. */
    const secondsAfterRestart = async (id: string): Promise<number> => {
      await until('the sale sells', () => sells(product, id));
      await redis.stop();
      redis = await startRedis({ dir, port: redis.port });
      const startedAtMs = performance.now();
      await until('the sale sells again', () => sells(product, id));
      return (performance.now() - startedAtMs) / 1000;
    };

    const requests = Array.from({ length: MADE_UP_IDS }, (_, n) => request('GET', `/v1/sales/made-up-${n}`));
    const flood = { url: product.url, requests, status: 404, text: '"code":"not_found"', seconds: FLOOD_SECONDS };
    const inFlood = await bench.repeat(async () => {
      const crowd = await session.crowd.connect({ ...flood, connections: FLOOD_CONNECTIONS });
      const [result, seconds] = await Promise.all([crowd.start(), sleep(1000).then(() => secondsAfterRestart(saleId))]);
      return { seconds, refusedPerSecond: bench.countReplies(result).good / result.seconds };
    });

    const saleIds: string[] = [];
    while (saleIds.length < SALES) {
      saleIds.push(...(await Promise.all(Array.from({ length: SALES_AT_ONCE }, () => bench.openAmpleSale(product)))));
    }
    // The sweep comes to the last id last.
    const lastId = saleIds.sort().at(-1)!;
    const amongMany = await bench.repeat(async () => ({ seconds: await secondsAfterRestart(lastId) }));

    report.figure('First order after a restart of Redis, in a flood of made-up sale ids', inFlood.seconds, 's');
    report.figure('First order after a restart of Redis, 1,000 open sales', amongMany.seconds, 's');

    async function sells({ url }: Contender, id: string): Promise<boolean> {
      const reply = await fetch(`${url}/v1/sales/${id}/orders`, {
        method: 'POST',
        headers: { authorization: `Bearer ${session.buyers.take(1)[0]!.token}`, 'content-type': 'application/json' },
        body: JSON.stringify({ sku: SKU }),
      });
      const text = await reply.text();
      if (reply.status !== 201 && reply.status !== 503) throw new Error(`A purchase got ${reply.status}: ${text}`);
      return reply.status === 201;
    }
  },
} satisfies Measure;
