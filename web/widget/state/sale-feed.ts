import type { Item, Sale } from '../../../src/client/index.js';
import { BuyerClient } from '../../../src/client/buyer-client.js';
import { Poll, RETRY_MS } from './poll.js';

const BUSY_MS = 2000;
const CALM_MS = 15_000;
const CLOCK_MS = 300_000;

export interface FeedListener {
  /** Whether this buyer could buy now, and so needs fresh stock. */
  isShopping(): boolean;
  onRead(before: Sale | undefined): void;
}

/** What is the same for everyone: the sale, and the clock that it follows. */
export class SaleFeed {
  sale?: Sale;
  trouble?: 'not_found' | 'unavailable';
  private offsetMs?: number;
  private clockDueMs = 0;
  private readonly client: BuyerClient;
  private readonly poll: Poll;

  constructor(
    readonly baseUrl: string,
    readonly saleId: string,
    private readonly listener: FeedListener,
    signal: AbortSignal,
  ) {
    this.client = new BuyerClient({ baseUrl, retries: 1 });
    this.poll = new Poll(() => this.read(), signal);
  }

  /** The server's time, late by at most a reply's way here, so that no button is live before the sale is. */
  nowMs(): number {
    return this.offsetMs === undefined ? Date.now() : performance.now() + this.offsetMs;
  }

  hasPassed(time: string): boolean {
    return this.nowMs() >= Date.parse(time);
  }

  /** Starts and ends are read from the clock, so they show on time whenever the next poll comes. */
  status(item?: Item): 'scheduled' | 'live' | 'paused' | 'ended' {
    const { sale } = this;
    if (!sale || sale.status === 'ended' || sale.status === 'closed') return 'ended';
    if (this.hasPassed(item?.endsAt ?? sale.endsAt)) return 'ended';
    if (sale.status === 'paused') return 'paused';
    return this.hasPassed(item?.startsAt ?? sale.startsAt) ? 'live' : 'scheduled';
  }

  item(sku: string): Item | undefined {
    return this.sale?.items.find((item) => item.sku === sku);
  }

  refresh(): void {
    this.poll.wake();
  }

  /** The monotonic clock may stand still while a device sleeps. */
  resync(): void {
    this.clockDueMs = 0;
    this.poll.wake();
  }

  private async read(): Promise<number> {
    const [result] = await Promise.all([this.client.getSale(this.saleId), this.readClock()]);
    const before = this.sale;
    const isGone = !result.ok && result.problem.code === 'not_found';
    const isWhole = result.ok && this.offsetMs !== undefined;
    if (isWhole || isGone) this.sale = isWhole ? result.data : undefined;
    this.trouble = isWhole ? undefined : isGone ? 'not_found' : 'unavailable';
    this.listener.onRead(before);
    return this.restMs();
  }

  private async readClock(): Promise<void> {
    if (performance.now() < this.clockDueMs) return;
    const result = await this.client.getTime();
    if (!result.ok) return;
    this.offsetMs = Date.parse(result.data.now) - performance.now();
    this.clockDueMs = performance.now() + CLOCK_MS;
  }

  private restMs(): number {
    if (this.trouble === 'unavailable') return RETRY_MS;
    if (!this.sale) return CALM_MS;
    const status = this.status();
    if (status === 'ended') return Infinity;
    if (status === 'scheduled')
      return Math.max(BUSY_MS, Math.min(CALM_MS, Date.parse(this.sale.startsAt) - this.nowMs()));
    return this.listener.isShopping() ? BUSY_MS : CALM_MS;
  }
}
