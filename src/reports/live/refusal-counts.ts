import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Settings } from '../../config/settings.js';
import { DatabaseMonitor } from '../../database/database-monitor.js';
import { Database } from '../../database/database.js';
import { OpenSales } from '../../ledger/open-sales.js';
import { PurchaseReplies, type PurchaseResult } from '../../orders/purchase/purchase-replies.js';
import { RedisClock } from '../../redis/redis-clock.js';
import { Log } from '../../runtime/log.js';

// Room for sales that are newer than this process's list. Made-up ids can fill only this.
const MAX_UNLISTED_SALES = 100;
const MAX_UNWRITTEN_ROWS = 5000;

type Counts = Map<PurchaseResult, { count: number }>;
type Row = [saleId: string, second: number, code: string, count: number];

/**
 * Counts this process's refusals in memory, and adds them to MySQL's totals with one statement a second, however many
 * there were. They are only for watching, so those of an outage are dropped.
 */
@Injectable()
export class RefusalCounts implements OnModuleInit, OnApplicationShutdown {
  private bySale = new Map<string, Counts>();
  private listed = new Set<string>();
  private second = 0;
  private unwritten: Row[] = [];
  private writing?: Promise<void>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    private readonly openSales: OpenSales,
    private readonly clock: RedisClock,
    private readonly settings: Settings,
    private readonly log: Log,
    replies: PurchaseReplies,
  ) {
    replies.on('answered', (saleId, result) => this.count(saleId, result));
  }

  onModuleInit(): void {
    if (this.settings.servesApi) this.tick();
  }

  async onApplicationShutdown(): Promise<void> {
    clearTimeout(this.timer);
    await this.writing;
    this.closeSecond();
    await this.writing;
  }

  private count(saleId: string, result: PurchaseResult): void {
    if (result === 'created' || result === 'replayed') return;
    let counts = this.bySale.get(saleId);
    if (!counts) {
      if (this.bySale.size >= MAX_UNLISTED_SALES && !this.listed.has(saleId)) return;
      this.bySale.set(saleId, (counts = new Map()));
    }
    const counter = counts.get(result);
    if (counter) counter.count++;
    else counts.set(result, { count: 1 });
  }

  private tick(): void {
    const nowMs = this.clock.nowMs();
    const second = Math.floor(nowMs / 1000);
    // A timer can fire just before its second.
    if (second !== this.second) this.closeSecond();
    this.second = second;
    this.timer = setTimeout(() => this.tick(), 1000 - (nowMs % 1000));
  }

  private closeSecond(): void {
    this.listed = new Set(this.openSales.lastKnown);
    for (const [saleId, counts] of this.bySale) {
      if (!this.listed.has(saleId) || this.unwritten.length >= MAX_UNWRITTEN_ROWS) continue;
      for (const [code, { count }] of counts) this.unwritten.push([saleId, this.second, code, count]);
    }
    this.bySale = new Map();
    this.writing ??= this.write()
      .catch((error: unknown) => this.log.fault('writing the refusal counts', error))
      .finally(() => (this.writing = undefined));
  }

  private async write(): Promise<void> {
    // Every process locks the rows in the same order.
    const rows = this.unwritten.sort((left, right) => (left.join() < right.join() ? -1 : 1));
    this.unwritten = [];
    if (rows.length === 0 || !this.monitor.isUp) return;
    await this.database.execute(
      'INSERT INTO sale_refusals (sale_id, second, code, count) VALUES ? ON DUPLICATE KEY UPDATE count = count + VALUES(count)',
      [rows],
    );
  }
}
