import { EventEmitter } from 'node:events';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Queue } from 'bullmq';
import { Queues, type RunningWorker } from '../redis/queues.js';
import { Log } from '../runtime/log.js';
import { Unavailable } from '../runtime/unavailable.js';
import { within } from '../runtime/within.js';
import { DeliveryQueue, type TriedDelivery } from './delivery-queue.js';
import { RequestWindow } from './request-window.js';
import { GONE, WebhookSender } from './webhook-sender.js';
import type { Webhook } from './webhook.entity.js';
import { MAX_WEBHOOKS, Webhooks } from './webhooks.js';

const QUEUE = 'webhooks';
const LOOK_FOR_ENDPOINTS_EVERY_MS = 1000;
const FINISH_ROUND_MS = 2000;

interface WebhookJob {
  webhookId: string;
}

/**
 * A job means "send this endpoint what is due". Each endpoint has at most one, and there is room for all at once, so a
 * slow one delays no other. A timer adds the jobs from what MySQL holds, so one that Redis loses is only added again.
 */
@Injectable()
export class WebhookJobs
  extends EventEmitter<{ tried: [delivered: number, failed: number] }>
  implements OnApplicationShutdown
{
  private readonly serving = new Set<Promise<void>>();
  /** Made when there is first something to send. */
  private bull?: { queue: Queue<WebhookJob>; worker: RunningWorker };
  private nextLookMs = 0;
  private isStopping = false;
  private isClosed = false;

  constructor(
    private readonly queues: Queues,
    private readonly webhooks: Webhooks,
    private readonly deliveries: DeliveryQueue,
    private readonly sender: WebhookSender,
    private readonly log: Log,
  ) {
    super();
  }

  async onApplicationShutdown(): Promise<void> {
    this.isStopping = true;
    // What is cut short stays pending, and is sent again.
    await within(FINISH_ROUND_MS, 'sending webhooks', Promise.all(this.serving)).catch(() => undefined);
    this.isClosed = true;
    this.sender.close();
    await this.bull?.worker.stop();
  }

  async addJobs(): Promise<void> {
    if (performance.now() < this.nextLookMs) return;
    const endpoints = await this.deliveries.survey();
    if (endpoints.length === 0) this.nextLookMs = performance.now() + LOOK_FOR_ENDPOINTS_EVERY_MS;
    const jobs = endpoints
      .filter(({ hasWork }) => hasWork)
      .map(({ id }) => ({ name: QUEUE, data: { webhookId: id }, opts: { jobId: `webhook-${id}` } }));
    if (jobs.length === 0) return;
    this.bull ??= {
      queue: this.queues.queue(QUEUE),
      worker: this.queues.work<WebhookJob>(QUEUE, ({ data }) => this.run(data), { concurrency: MAX_WEBHOOKS }),
    };
    await within(FINISH_ROUND_MS, 'adding jobs', this.bull.queue.addBulk(jobs)).catch((error: Error) => {
      throw new Unavailable(error.message);
    });
  }

  private async run({ webhookId }: WebhookJob): Promise<void> {
    const serving = this.serve(webhookId).catch((error) => this.log.fault('sending webhooks', error, { webhookId }));
    this.serving.add(serving);
    await serving;
    this.serving.delete(serving);
  }

  private async serve(webhookId: string): Promise<void> {
    const first = await this.webhooks.find(webhookId);
    if (!first) return;
    const window = new RequestWindow(first.concurrency, ({ eventId, body }) => this.sender.send(first, eventId, body));
    try {
      let endpoint: Webhook | null = first;
      while (endpoint?.active && !this.isStopping) {
        window.offer(await this.deliveries.next(endpoint, window.offerSize, window.busyIds));
        if (window.busyIds.length === 0) return;
        await window.untilOfferIsDue();
        await this.record(webhookId, window.takeTried());
        endpoint = await this.webhooks.find(webhookId);
      }
    } finally {
      // The job lasts as long as its requests, so that the next one cannot add to them.
      await window.shut();
      await this.record(webhookId, window.takeTried());
    }
  }

  private async record(webhookId: string, tried: TriedDelivery[]): Promise<void> {
    if (tried.length === 0 || this.isClosed) return;
    if (tried.some(({ responseStatus }) => responseStatus === GONE)) {
      await this.webhooks.setActive(webhookId, false);
      this.log.warn('a webhook answered 410, and is turned off', { webhookId });
    }
    await this.deliveries.record(webhookId, tried);
    const causes = tried.flatMap(({ error }) => error ?? []);
    this.emit('tried', tried.length - causes.length, causes.length);
    if (causes[0]) this.log.fault('a webhook', new Unavailable(causes[0]), { webhookId });
  }
}
