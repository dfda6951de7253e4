import { Injectable } from '@nestjs/common';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Ids } from '../ids/ids.js';
import { OpenSales } from '../ledger/open-sales.js';
import { SaleStore } from '../ledger/sale-store.js';
import { RedisConnection } from '../redis/redis-connection.js';
import { SingleFlight } from '../runtime/single-flight.js';

const KEEP_SURVEY_MS = 60_000;
// More are left of a burst or an outage, and a new survey costs less than searching them again and again.
const MAX_KEPT_SALES = 8;
// So that surveys take a few percent of a process, however many sales are open.
const PAUSE_MS_PER_SALE = 0.25;
const MAX_PAUSE_MS = 1000;

interface Survey {
  beganAtMs: number;
  /** An order that was made before the survey began is in MySQL, or in one of these. */
  saleIds: string[];
}

/** Knows in which sales Redis is ahead of MySQL. A survey asks every open sale, so it is shared, kept and paced. */
@Injectable()
export class UnflushedSales {
  private last?: Survey;
  private readonly surveys = new SingleFlight<Survey>();
  private nextAtMs = 0;

  constructor(
    private readonly openSales: OpenSales,
    private readonly store: SaleStore,
    private readonly redis: RedisConnection,
    private readonly ids: Ids,
    private readonly monitor: DatabaseMonitor,
  ) {}

  /** From a survey that begins after this call. */
  async now(): Promise<string[]> {
    return (await this.surveys.runNext('', () => this.survey(), this.nextAtMs - performance.now())).saleIds;
  }

  /** From the last survey. Undefined if this order may have been made since, in a sale that is not among the busiest. */
  async keptFor(orderId: string): Promise<string[] | undefined> {
    const { last } = this;
    if (!last || last.saleIds.length > MAX_KEPT_SALES) return undefined;
    // MySQL may have come back from an outage with less than it had.
    if (performance.now() - last.beganAtMs > Math.min(KEEP_SURVEY_MS, this.monitor.sinceOutageMs)) return undefined;
    const mayBeNewer = this.ids.isOwn(orderId)
      ? this.openSales.busiestAloneSinceMs >= last.beganAtMs
      : // Twice, since a purchase may wait a while between its id and its order.
        await this.ids.mayBeFromLast(2 * KEEP_SURVEY_MS, orderId);
    return mayBeNewer ? undefined : last.saleIds;
  }

  private async survey(): Promise<Survey> {
    const beganAtMs = performance.now();
    this.nextAtMs = beganAtMs + Math.min(this.openSales.count * PAUSE_MS_PER_SALE, MAX_PAUSE_MS);
    const open = (await this.openSales.list()).filter(({ state }) => state === 'open');
    const looks = open.map(({ saleId }) => this.seqOf(saleId));
    // A sale that does not answer may be ahead. If none does, a search would only fail later.
    const seqs = await Promise.all(looks.map((look) => look.catch(() => undefined)));
    if (seqs.every((seq) => seq === undefined)) await looks[0];
    const ahead = open.filter(({ seq, parked }, at) => parked > 0 || seqs[at] !== String(seq));
    return (this.last = { beganAtMs, saleIds: ahead.map(({ saleId }) => saleId) });
  }

  private seqOf(saleId: string): Promise<string | null> {
    return this.redis.call((client) => client.hget(this.store.key(saleId, 'meta'), 'seq'));
  }
}
