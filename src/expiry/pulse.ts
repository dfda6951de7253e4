import { randomUUID } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import { saleScript } from '../ledger/sale-script.js';
import { RedisConnection } from '../redis/redis-connection.js';
import { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { Unavailable } from '../runtime/unavailable.js';
import { LONG_WAIT_MS, PortWait } from './port-wait.js';

// What a sound process has said is never older. Beyond it, a stall may have begun.
const FRESH_MS = 1000;

const PULSE = saleScript(import.meta.url, 'pulse');

type Reply = [nowMs: number, isAnyAble: 0 | 1, outageEndedAt: number, busyEndedAt: number, promptAt: number, string[]];

/** What all processes have said. */
interface Reading {
  readAtMs: number;
  isAnyAble: boolean;
  /** For how long a payment may have been waiting unseen, if that is longer than usual. */
  unseenMs: number;
  graceLeftMs: number;
  stalls: string;
}

/**
 * Each API process says in Redis when it could last take a payment promptly. Together that shows the two kinds of stall:
 * an outage, in which no process could take one, and a busy time, in which any left a connection waiting or may have been frozen.
 */
@Injectable()
export class Pulse {
  private readonly id = randomUUID();
  private readonly key: string;
  private readonly graceMs: number;
  private readonly beats = new SingleFlight<void>();
  /** Those on which this process takes payments. */
  private ports: PortWait[] = [];
  private isSigningOff = false;
  private hasFailed = false;
  private aloneSinceMs = Infinity;
  private reading?: Reading;
  /** Other processes: those that Redis has not heard from, and those of them that MySQL has. */
  private silentIds: string[] = [];
  private cutOffIds: string[] = [];

  constructor(
    private readonly redis: RedisConnection,
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    private readonly log: Log,
    settings: Settings,
  ) {
    // Older releases write `pulse`, also after they have been replaced.
    this.key = `${settings.redisPrefix}:{_payments}:pulses`;
    this.graceMs = settings.expiryGraceSeconds * 1000;
  }

  /** No process can take a payment, or this one cannot read the holds. */
  get isOutage(): boolean {
    return !this.reading?.isAnyAble || !this.monitor.isUp;
  }

  /** For `grace.lua`. Undefined during an outage, and if the last pulse is not fresh. */
  get stalls(): string | undefined {
    return this.isOutage || performance.now() - this.reading!.readAtMs > FRESH_MS ? undefined : this.reading!.stalls;
  }

  /** By how much expiry stays behind the clock on purpose. */
  get expiryBehindMs(): number {
    return this.reading?.isAnyAble ? this.reading.unseenMs : Infinity;
  }

  /** Of the grace after the last stall. All of it is left while an outage lasts. */
  get graceLeftMs(): number {
    return this.reading?.isAnyAble && !this.hasFailed ? this.reading.graceLeftMs : this.graceMs;
  }

  /** MySQL is down for this process, and works for another. Those that lose it together notice at slightly different times. */
  get isCutOff(): boolean {
    return !this.monitor.isUp && performance.now() - this.aloneSinceMs > FRESH_MS;
  }

  /** This process listens. Once it resolves, new orders have not lived through the time before. */
  async signOn(addresses: AddressInfo[]): Promise<void> {
    this.ports = addresses.map((address) => new PortWait(address));
    await this.beatAfresh();
  }

  /** This process is about to stop listening, so its silence will not mean that it is frozen. */
  async signOff(): Promise<void> {
    if (this.ports.length === 0) return;
    this.isSigningOff = true;
    await this.beatAfresh();
    for (const port of this.ports.splice(0)) port.close();
  }

  probePorts(): void {
    for (const port of this.ports) port.probe();
    const slow = this.ports.find(({ waitMs }) => waitMs >= LONG_WAIT_MS);
    if (!slow) return;
    const cause = slow.failure?.message ?? `a wait of ${Math.round(slow.waitMs)} ms`;
    throw new Unavailable(`${cause}, so unpaid orders are kept for longer`);
  }

  /** Says this process's word, and gives `stalls` as of now. Throws if Redis is down. */
  async beat(): Promise<string | undefined> {
    await this.beats.run('', () => this.exchange());
    return this.isOutage ? undefined : this.reading!.stalls;
  }

  /** Redis cannot tell a process that has lost it from one that is frozen, so those compare notes in MySQL. */
  async compareInMysql(): Promise<void> {
    if (!this.monitor.isUp) return;
    if (this.hasFailed && this.ports.length > 0) {
      await this.database.execute('REPLACE INTO cut_off_processes (id, seen_at) VALUES (?, NOW(3))', [this.id]);
    } else if (this.silentIds.length > 0) {
      // An older report may be from before the silence, of a process that got Redis back and then froze.
      const rows = await this.database.query<{ id: string }>(
        'SELECT id FROM cut_off_processes WHERE id IN (?) AND seen_at > NOW(3) - INTERVAL ? SECOND',
        [this.silentIds, LONG_WAIT_MS / 1000],
      );
      this.cutOffIds = rows.map(({ id }) => id);
    }
  }

  private beatAfresh(): Promise<void> {
    return this.beats.runNext('', () => this.exchange()).catch((error: unknown) => this.log.fault('the pulse', error));
  }

  private async exchange(): Promise<void> {
    const readAtMs = performance.now();
    const waitMs = Math.max(0, ...this.ports.map((port) => port.waitMs));
    const sinceLongWaitMs = Math.min(...this.ports.map((port) => port.sinceLongWaitMs));
    const word = [
      this.id,
      this.state(),
      Math.ceil(waitMs),
      Number.isFinite(sinceLongWaitMs) ? Math.floor(sinceLongWaitMs) : '',
      this.hasFailed ? '1' : '',
      ...this.cutOffIds.splice(0),
    ];
    const reply = await this.redis.run(PULSE, [this.key], word).catch((error: unknown) => {
      this.hasFailed = true;
      throw error;
    });
    const [nowMs, isAnyAble, outageEndedAt, busyEndedAt, promptAt, silentIds] = reply as Reply;
    const unseenMs = nowMs - promptAt > FRESH_MS ? nowMs - promptAt : 0;
    this.hasFailed = false;
    this.silentIds = silentIds;
    this.aloneSinceMs = isAnyAble && !this.monitor.isUp ? Math.min(this.aloneSinceMs, readAtMs) : Infinity;
    this.reading = {
      readAtMs,
      isAnyAble: isAnyAble === 1,
      unseenMs,
      graceLeftMs: Math.max(0, Math.max(outageEndedAt, busyEndedAt) + this.graceMs - nowMs),
      stalls: [this.graceMs, outageEndedAt, busyEndedAt, unseenMs > 0 ? promptAt : ''].join(' '),
    };
  }

  private state(): 'able' | 'unable' | 'gone' | '' {
    if (this.ports.length === 0) return '';
    if (this.isSigningOff) return 'gone';
    return this.monitor.isUp ? 'able' : 'unable';
  }
}
