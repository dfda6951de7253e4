import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Database } from '../../database/database.js';
import { Log } from '../../runtime/log.js';
import type { Joins, OfRoom } from './front.entity.js';

const REPORT_EVERY_MS = 150;
// Hours of an outage of MySQL. Beyond it, joins go uncounted.
const MAX_WAVES = 20_000;
const RECENT_BUYERS = 2 ** 18;
const WAVES_OF_A_REPEAT = 32;

/** Tells the front, in batches, how many have joined in each wave. The counts are hints: no place depends on them. */
@Injectable()
export class JoinCounts implements OnApplicationShutdown {
  private readonly unreported = new Map<string, Joins>();
  /** Marks of recent joins, where a newer one overwrites an older. Repeats would make the crowd look larger. */
  private recent?: Int32Array;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    private readonly log: Log,
  ) {}

  count({ saleId, saleCreatedAt }: OfRoom, wave: number, lot: number): void {
    const mark = (lot * 2 ** 32) ^ Math.ceil(wave / WAVES_OF_A_REPEAT);
    this.recent ??= new Int32Array(RECENT_BUYERS);
    if (this.recent[mark & (RECENT_BUYERS - 1)] === mark) return;
    this.recent[mark & (RECENT_BUYERS - 1)] = mark;
    this.add({ saleId, saleCreatedAt, wave, tickets: 1 });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.report();
    clearTimeout(this.timer);
  }

  private add(joins: Joins): void {
    const key = `${joins.saleId} ${joins.saleCreatedAt} ${joins.wave}`;
    const known = this.unreported.get(key);
    if (known) known.tickets += joins.tickets;
    else if (this.unreported.size < MAX_WAVES) this.unreported.set(key, joins);
    this.timer ??= this.reportSoon();
  }

  private reportSoon(): NodeJS.Timeout {
    const reportAndGoOn = async (): Promise<void> => {
      await this.report();
      this.timer = this.unreported.size > 0 ? this.reportSoon() : undefined;
    };
    return setTimeout(() => void reportAndGoOn(), REPORT_EVERY_MS).unref();
  }

  private async report(): Promise<void> {
    const batch = [...this.unreported.values()];
    if (batch.length === 0) return;
    this.unreported.clear();
    try {
      // IGNORE passes over a sale that has been deleted.
      await this.database.execute(
        `INSERT IGNORE INTO room_joins (sale_id, sale_created_at, wave, tickets) VALUES ?
         ON DUPLICATE KEY UPDATE tickets = tickets + VALUES(tickets)`,
        [batch.map(({ saleId, saleCreatedAt, wave, tickets }) => [saleId, saleCreatedAt, wave, tickets])],
      );
    } catch (error) {
      this.log.fault('counting tickets', error);
      for (const joins of batch) this.add(joins);
    }
  }
}
