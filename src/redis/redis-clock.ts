import { Injectable } from '@nestjs/common';
import { RedisConnection } from './redis-connection.js';

/** Rules that depend on the time take one of these, or a time that was read from it. */
export interface Clock {
  /** Milliseconds since 1970. */
  nowMs(): number;
}

/** Redis's time as this process knows it. Scripts decide by that clock, so countdowns and lists must follow it too. */
@Injectable()
export class RedisClock implements Clock {
  private offsetMs = 0;
  /** Empty outside tests. */
  private readonly movedSales = new Map<string, Clock>();

  constructor(private readonly redis: RedisConnection) {}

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

  /** Redis read its clock between the question and the answer. The offset moves only as far as that proves it wrong. */
  async sync(): Promise<void> {
    const askedMs = Date.now();
    const [seconds, microseconds] = await this.redis.call((client) => client.time());
    const redisMs = Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
    this.offsetMs = Math.min(Math.max(this.offsetMs, redisMs - Date.now()), redisMs - askedMs);
  }
}
