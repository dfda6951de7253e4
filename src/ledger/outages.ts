import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { RedisConnection } from '../redis/redis-connection.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { saleScript } from './sale-script.js';

const MAX_SILENCE_MS = 2000;
// Processes that lose MySQL together had their last writes closer than this.
const LEFT_BEHIND_MS = 1000;

const PULSE = saleScript(import.meta.url, 'pulse');

/** Tells an outage of all processes, which holds every order, from one of this process alone. They compare notes in Redis. */
@Injectable()
export class Outages {
  private readonly key: string;
  private readonly graceMs: number;
  private readonly pulses = new SingleFlight<void>();
  private failingSinceMs?: number;
  private sharedGraceUntilMs = 0;
  private haveOthersMysql = false;

  constructor(
    private readonly redis: RedisConnection,
    private readonly monitor: DatabaseMonitor,
    settings: Settings,
  ) {
    this.key = `${settings.redisPrefix}:{_payments}:pulse`;
    this.graceMs = settings.expiryGraceSeconds * 1000;
  }

  /** MySQL is down for this process, and works for another. */
  get isCutOff(): boolean {
    return !this.monitor.isUp && this.haveOthersMysql;
  }

  /** For how long no process may expire an order or close a sale, so that refused payments can be sent again. */
  get sharedGraceMs(): number {
    return Math.max(0, Math.ceil(this.sharedGraceUntilMs - performance.now()));
  }

  /** A process also sits out the grace after an outage of its own, which may have been too short for the others to hear of. */
  get mayExpire(): boolean {
    return this.monitor.isUp && this.monitor.sinceOutageMs >= this.graceMs && this.sharedGraceMs === 0;
  }

  /** Brings the answers above up to date. False if MySQL is down, and throws if Redis is. */
  async check(): Promise<boolean> {
    const isUp = await this.monitor.check();
    await this.pulse();
    return isUp;
  }

  pulse(): Promise<void> {
    return this.pulses.run('', async () => {
      const [askedAtMs, { isUp }] = [performance.now(), this.monitor];
      if (!isUp) this.failingSinceMs ??= askedAtMs;
      const failingMs = this.failingSinceMs === undefined ? '' : Math.ceil(askedAtMs - this.failingSinceMs);
      const ownMs = Math.ceil(Math.min(this.monitor.sinceUpMs, Date.now()));
      try {
        const args = [ownMs, failingMs, MAX_SILENCE_MS, this.graceMs];
        const [anyMs, graceLeftMs] = (await this.redis.run(PULSE, [this.key], args)) as [number, number];
        this.haveOthersMysql = anyMs <= MAX_SILENCE_MS && ownMs - anyMs > LEFT_BEHIND_MS;
        if (graceLeftMs > 0) this.sharedGraceUntilMs = performance.now() + graceLeftMs;
        if (isUp) this.failingSinceMs = undefined;
      } catch (error) {
        this.failingSinceMs ??= askedAtMs;
        throw error;
      }
    });
  }
}
