import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { Clock } from '../runtime/clock.js';
import { Log } from '../runtime/log.js';
import { Repeater } from '../runtime/repeater.js';
import { RedisConnection } from './redis-connection.js';

const SYNC_EVERY_MS = 5000;

/** Redis's time as this process knows it. Scripts decide by that clock, so countdowns and lists must follow it too. */
@Injectable()
export class RedisClock implements Clock, OnModuleInit, OnApplicationShutdown {
  private offsetMs = 0;
  /** Empty outside tests. */
  private readonly movedSales = new Map<string, Clock>();
  private readonly syncing: Repeater;

  constructor(
    private readonly redis: RedisConnection,
    log: Log,
  ) {
    this.syncing = new Repeater("reading Redis's clock", SYNC_EVERY_MS, log, () => this.sync());
  }

  nowMs(): number {
    return Date.now() + this.offsetMs;
  }

  /** The clock of a sale's rules: this one, unless a test has moved the sale's. See `fence.lua`. */
  of(saleId: string): Clock {
    return this.movedSales.get(saleId) ?? this;
  }

  noteSaleOffset(saleId: string, offsetMs: number): void {
    if (offsetMs === 0) this.movedSales.delete(saleId);
    else this.movedSales.set(saleId, { nowMs: () => this.nowMs() + offsetMs });
  }

  onModuleInit(): void {
    this.syncing.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.syncing.stop();
  }

  /** Redis read its clock between the question and the answer. The offset moves only as far as that proves it wrong. */
  private async sync(): Promise<void> {
    const askedMs = Date.now();
    const [seconds, microseconds] = await this.redis.call((client) => client.time());
    const redisMs = Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
    this.offsetMs = Math.min(Math.max(this.offsetMs, redisMs - Date.now()), redisMs - askedMs);
  }
}
