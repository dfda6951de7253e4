import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Admin, CURRENCY, PRICE } from '../../support/admin.js';
import { until } from '../../support/until.js';
import type { Workspace } from '../../support/workspace.js';
import type { Measure } from '../bench.js';
import { makeWinners, type Winner } from '../winners.js';

const ORDERS = 30_000;
const SLOW = { usualMs: 100, rareMs: 2000, rareOneIn: 100 };
const SLOW_MEAN_MS = SLOW.usualMs + (SLOW.rareMs - SLOW.usualMs) / SLOW.rareOneIn;

export default {
  summary: 'webhooks a second to a slow and to an instant receiver, and order.paid behind 30,000 orders',

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct({ WEBHOOK_ALLOW_PRIVATE: 'true' });
    const { admin } = product;

    const medians = await bench.repeat(async () => {
      const receiver = new Receiver();
      const url = await receiver.listen(bench.workspace);
      const webhook = await admin.call<{ id: string; concurrency: number }>('POST', '/webhooks', { url });
      const saleId = await bench.openAmpleSale(product);
      const [first, second] = await makeWinners(bench, product, saleId, 2);
      await bench.sample(product, saleId, 201, { count: ORDERS });

      const overtaken = ORDERS - receiver.count;
      const paidSeconds = await secondsUntilHeard(admin, receiver, first!);
      receiver.isSlow = true;
      // Until then the rare answers have not yet taken up their share of the requests.
      await sleep(SLOW.rareMs);
      const slow = await receiver.perSecond(session.seconds);
      const slowPaidSeconds = await secondsUntilHeard(admin, receiver, second!);
      receiver.isSlow = false;
      const instant = await receiver.perSecond(1);
      if (receiver.count >= ORDERS) throw new Error('The events ran out before the rates were taken');

      const headers = { authorization: `Bearer ${admin.token}` };
      const { status } = await fetch(`${admin.url}/v1/admin/webhooks/${webhook.id}`, { method: 'DELETE', headers });
      if (status !== 204) throw new Error(`Deleting the webhook got ${status}`);
      const slowShare = slow / ((webhook.concurrency * 1000) / SLOW_MEAN_MS);
      return { slow, slowShare, instant, overtaken, paidSeconds, slowPaidSeconds };
    });

    report.figure('Webhooks to a slow receiver', medians.slowShare, '× what it and concurrency allow');
    report.figure('Webhooks to a slow receiver, at the default concurrency', medians.slow, 'a second');
    report.figure('Webhooks to an instant receiver', medians.instant, 'a second');
    report.figure('order.paid after 30,000 orders', medians.paidSeconds, 's');
    report.figure('order.paid after 30,000 orders, at the slow receiver', medians.slowPaidSeconds, 's');
    report.figure('Events that waited when that payment came', medians.overtaken);
  },
} satisfies Measure;

/** From the sending of a payment until the receiver has its `order.paid`. */
async function secondsUntilHeard(admin: Admin, receiver: Receiver, { orderId }: Winner): Promise<number> {
  const startedAt = performance.now();
  const payment = { provider: 'bench', reference: `ref-${orderId}`, amount: PRICE, currency: CURRENCY };
  await admin.call('POST', `/orders/${orderId}/payments`, payment);
  await until('order.paid has arrived', async () => receiver.paidOrderIds.has(orderId));
  return (performance.now() - startedAt) / 1000;
}

/** A shop's endpoint. It counts an event once, however often it comes. */
class Receiver {
  isSlow = false;
  readonly paidOrderIds = new Set<string>();
  private readonly eventIds = new Set<string>();

  get count(): number {
    return this.eventIds.size;
  }

  /** Gives its URL. */
  async listen(workspace: Workspace): Promise<string> {
    const server = createServer((request, response) => {
      text(request)
        .then((body) => this.take(body))
        .then(
          () => response.end(),
          () => response.destroy(),
        );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    workspace.defer(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async perSecond(seconds: number): Promise<number> {
    const [before, startedAt] = [this.count, performance.now()];
    await sleep(seconds * 1000);
    return ((this.count - before) * 1000) / (performance.now() - startedAt);
  }

  private async take(body: string): Promise<void> {
    const { id, type, data } = JSON.parse(body) as { id: string; type: string; data: { id: string } };
    this.eventIds.add(id);
    if (type === 'order.paid') this.paidOrderIds.add(data.id);
    if (this.isSlow) await sleep(this.count % SLOW.rareOneIn === 0 ? SLOW.rareMs : SLOW.usualMs);
  }
}
