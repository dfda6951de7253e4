import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { bodyOf } from '../support/reply.js';
import { saleBody, type Shop, SKU } from '../support/shop.js';
import { signToken } from '../support/tokens.js';
import { until } from '../support/until.js';

const CONNECTIONS = 4000;
// Long enough for orders to be made and to pass their deadlines in it.
const FLOOD_MS = 4000;

/** Connections open all at once, shared among the addresses. Each buys in a sale of the flood's own, again after each reply. */
export async function flood(shop: Shop, urls: string[]): Promise<void> {
  const sale = await bodyOf(shop.admin.post('/v1/admin/sales', saleBody({ stock: 1000, paymentWindowSeconds: 1 })));
  const body = JSON.stringify({ sku: SKU });
  const workerData = Array.from({ length: CONNECTIONS }, (_, n) => ({
    port: Number(new URL(urls[n % urls.length]!).port),
    request:
      `POST /v1/sales/${sale.id}/orders HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer ${signToken({ sub: `flood-${n}` })}\r\n` +
      `Content-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
  }));

  const thread = new Worker(join(import.meta.dirname, 'flood-thread.js'), { workerData, execArgv: [] });
  try {
    await once(thread, 'message');
    await sleep(FLOOD_MS);
    thread.postMessage('count');
    const [statuses] = await once(thread, 'message');
    const isSound = statuses[201] > 0 && Object.keys(statuses).every((status) => /^(201|409|429|503)$/.test(status));
    assert.ok(isSound, `The flood's replies: ${JSON.stringify(statuses)}`);
  } finally {
    await thread.terminate();
  }
  await until(() => bodyOf(shop.control(sale, 'end')));
}
