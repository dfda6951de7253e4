import { Injectable } from '@nestjs/common';
import { collectDefaultMetrics, Counter, Histogram, Registry } from 'prom-client';
import { WebhookJobs } from '../events/webhook-jobs.js';
import { Expiry } from '../expiry/expiry.js';
import { DEFAULT_TYPES } from '../ledger/records/changes.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { PurchaseReplies } from '../orders/purchase/purchase-replies.js';
import { NOTIFICATION_RESULTS, NotificationResults, PROVIDERS } from '../payments/providers/notification-results.js';
import type { MetricData } from './metric-data.js';
import { shareMetrics } from './process-relay.js';
import { countPurchases } from './purchase-counts.js';

// How often the event loop is sampled. Its measured delay is never below this.
const LOOP_SAMPLE_MS = 20;
// They list every connection, which is slow in a crowd.
const HANDLE_METRICS = /^nodejs_active_/;

/** What each process counts for itself. */
@Injectable()
export class ProcessMetrics {
  private readonly registry = new Registry();
  private readonly gather = shareMetrics(() => this.own());

  constructor(
    replies: PurchaseReplies,
    expiry: Expiry,
    flusher: Flusher,
    notifications: NotificationResults,
    webhooks: WebhookJobs,
  ) {
    countPurchases(replies, this.registry);
    this.countEvents(flusher);
    this.countNotifications(notifications);
    this.countWebhooks(webhooks);
    const lag = new Histogram({
      name: 'flashsale_expiry_lag_seconds',
      help: 'How long after its deadline the oldest order of each batch expired.',
      buckets: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60],
      registers: [this.registry],
    });
    expiry.on('expired', (_count, lagMs) => lag.observe(lagMs / 1000));

    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: LOOP_SAMPLE_MS });
    for (const { name } of this.registry.getMetricsAsArray()) {
      if (HANDLE_METRICS.test(name)) this.registry.removeSingleMetric(name);
    }
  }

  /** Those of every process on this port, each under its own label: a sum would fall when one of them restarts. */
  async ofAllProcesses(): Promise<MetricData[][]> {
    return (await this.gather()).map(({ slot, figures }) =>
      figures.map((metric) => ({
        ...metric,
        values: metric.values.map((sample) => ({ ...sample, labels: { ...sample.labels, process: slot } })),
      })),
    );
  }

  private async own(): Promise<MetricData[]> {
    return (await this.registry.getMetricsAsJSON()) as unknown as MetricData[];
  }

  private counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: `flashsale_${name}`, help, labelNames, registers: [this.registry] });
  }

  private countEvents(flusher: Flusher): void {
    const events = this.counter('events_total', 'Events of open sales that this process wrote to MySQL.', 'type');
    for (const type of DEFAULT_TYPES) events.inc({ type }, 0);
    flusher.on('flushed', (_saleId, changes) => {
      const counts = new Map<string, number>();
      for (const { tag } of changes) counts.set(tag, (counts.get(tag) ?? 0) + 1);
      for (const type of DEFAULT_TYPES) if (counts.has(type)) events.inc({ type }, counts.get(type));
    });
  }

  private countNotifications(notifications: NotificationResults): void {
    const counter = this.counter(
      'payment_notifications_total',
      'Notifications from payment providers, by what became of them.',
      'provider',
      'result',
    );
    for (const provider of PROVIDERS) for (const result of NOTIFICATION_RESULTS) counter.inc({ provider, result }, 0);
    notifications.on('notified', (provider, result) => counter.inc({ provider, result }));
  }

  private countWebhooks(webhooks: WebhookJobs): void {
    const counter = this.counter(
      'webhook_attempts_total',
      'Attempts to deliver a webhook: delivered or failed.',
      'result',
    );
    const count = (delivered: number, failed: number): void => {
      counter.inc({ result: 'delivered' }, delivered);
      counter.inc({ result: 'failed' }, failed);
    };
    count(0, 0);
    webhooks.on('tried', count);
  }
}
