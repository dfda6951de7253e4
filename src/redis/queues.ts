import { Injectable } from '@nestjs/common';
import { type Processor, Queue, Worker, type WorkerOptions } from 'bullmq';
import { Settings } from '../config/settings.js';
import { Log } from '../runtime/log.js';
import { Unavailable } from '../runtime/unavailable.js';
import { within } from '../runtime/within.js';
import { createRedis } from './connect.js';
import { RedisConnection } from './redis-connection.js';

// BullMQ's own 30 s would hold a killed worker's job back for up to a minute.
const JOB_LOCK_MS = 5000;
const CLOSE_TIMEOUT_MS = 1000;

export interface RunningWorker {
  /** Takes no more jobs, and does not wait for those that run. */
  stop(): Promise<void>;
}

/** Makes BullMQ queues and workers. Jobs are wake-ups: Redis can lose them, so no promise may depend on one. */
@Injectable()
export class Queues {
  private readonly prefix: string;

  constructor(
    private readonly redis: RedisConnection,
    private readonly log: Log,
    settings: Settings,
  ) {
    // The braces keep all of BullMQ's keys on one shard of a Cluster. No sale id holds an underscore.
    this.prefix = `${settings.redisPrefix}:{_jobs}`;
  }

  /** Shares the process's connection, so adding fails at once while Redis is away, and there is nothing to close. */
  queue<Data>(name: string): Queue<Data> {
    const queue = new Queue<Data>(name, {
      connection: this.redis.client,
      prefix: this.prefix,
      skipVersionCheck: true,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    });
    queue.on('error', (error) => this.report(name, error));
    return queue;
  }

  work<Data>(name: string, processor: Processor<Data>, options: Partial<WorkerOptions> = {}): RunningWorker {
    const connection = createRedis(this.redis.target, { patient: true });
    connection.on('error', (error: Error) => this.report(name, error));
    const worker = new Worker<Data>(name, processor, {
      lockDuration: JOB_LOCK_MS,
      stalledInterval: JOB_LOCK_MS,
      runRetryDelay: 500,
      ...options,
      connection,
      prefix: this.prefix,
      skipVersionCheck: true,
    });
    worker.on('error', (error) => this.report(name, error));
    return {
      stop: async () => {
        await within(CLOSE_TIMEOUT_MS, 'closing', worker.close(true)).catch((error: Error) => this.report(name, error));
        connection.disconnect();
      },
    };
  }

  private report(name: string, error: Error): void {
    this.log.fault(`the ${name} queue`, new Unavailable(error.message));
  }
}
