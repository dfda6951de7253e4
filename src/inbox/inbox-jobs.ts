import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { Database } from '../database/database.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Log } from '../runtime/log.js';
import { Repeater } from '../runtime/repeater.js';
import { OrderMessages } from './order-messages.js';
import { pruneInbox } from './retention.js';
import { SaleMessages } from './sale-messages.js';

const FEED_EVERY_MS = 100;
const STARTS_EVERY_MS = 250;
const PRUNE_EVERY_MS = 600_000;
const PRUNE_REST_MS = 200;

/** The inbox's background work. Any number of workers may do it at once. */
@Injectable()
export class InboxJobs implements OnModuleInit, OnApplicationShutdown {
  private isStopping = false;
  private readonly repeaters: Repeater[];

  constructor(
    settings: Settings,
    orderMessages: OrderMessages,
    saleMessages: SaleMessages,
    database: Database,
    clock: RedisClock,
    log: Log,
  ) {
    const feed = async (): Promise<void> => {
      while (!this.isStopping && (await orderMessages.feed()));
    };
    const prune = async (): Promise<void> => {
      while (!this.isStopping && (await pruneInbox(database, clock.nowMs()))) await sleep(PRUNE_REST_MS);
    };
    this.repeaters = settings.runsJobs
      ? [
          new Repeater('filling inboxes', FEED_EVERY_MS, log, feed),
          new Repeater('announcing starts', STARTS_EVERY_MS, log, () => saleMessages.announceStarts()),
          new Repeater('pruning inboxes', PRUNE_EVERY_MS, log, prune),
        ]
      : [];
  }

  onModuleInit(): void {
    for (const repeater of this.repeaters) repeater.start();
  }

  async onApplicationShutdown(): Promise<void> {
    this.isStopping = true;
    await Promise.all(this.repeaters.map((repeater) => repeater.stop()));
  }
}
