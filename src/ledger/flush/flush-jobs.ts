import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { Queue } from 'bullmq';
import { Settings } from '../../config/settings.js';
import { Queues, type RunningWorker } from '../../redis/queues.js';
import { Log } from '../../runtime/log.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Flusher } from './flusher.js';
import { BATCH_CHANGES } from './outbox.js';

const QUEUE = 'flush';
const FLUSH_AFTER_MS = 100;
const SALES_AT_ONCE = 4;

interface FlushJob {
  saleId: string;
}

/** Asks a worker to flush a sale once a batch is full, or a moment after its first change. */
@Injectable()
export class FlushJobs implements OnModuleInit, OnApplicationShutdown {
  private readonly queue: Queue<FlushJob>;
  private worker?: RunningWorker;
  private readonly gathering = new Map<string, { count: number; timer: NodeJS.Timeout }>();

  constructor(
    private readonly queues: Queues,
    private readonly flusher: Flusher,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {
    this.queue = queues.queue(QUEUE);
  }

  noteChanges(saleId: string, count: number): void {
    let gathered = this.gathering.get(saleId);
    if (!gathered) {
      gathered = { count: 0, timer: setTimeout(() => this.addJob(saleId), FLUSH_AFTER_MS) };
      this.gathering.set(saleId, gathered);
    }
    gathered.count += count;
    if (gathered.count >= BATCH_CHANGES) this.addJob(saleId);
  }

  onModuleInit(): void {
    if (!this.settings.runsJobs) return;
    this.worker = this.queues.work<FlushJob>(
      QUEUE,
      // A failed flush is not retried here: the sweep comes back to it.
      ({ data: { saleId } }) =>
        this.flusher.drain(saleId).catch((error) => this.log.fault('a flush', error, { saleId })),
      { concurrency: SALES_AT_ONCE },
    );
  }

  async onApplicationShutdown(): Promise<void> {
    for (const saleId of this.gathering.keys()) this.addJob(saleId);
    await this.worker?.stop();
  }

  private addJob(saleId: string): void {
    clearTimeout(this.gathering.get(saleId)?.timer);
    this.gathering.delete(saleId);
    this.queue
      .add(QUEUE, { saleId }, { deduplication: { id: `sale-${saleId}`, keepLastIfActive: true } })
      .catch((error: Error) => this.log.fault('adding a flush job', new Unavailable(error.message)));
  }
}
