import type { Sale } from '../../../src/client/index.js';
import { BuyerClient } from '../../../src/client/buyer-client.js';
import { SLUG } from '../../../src/http/validation/formats.js';
import { statusOf } from '../screen/facts.js';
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
  buyerClaim = 'sub';
  /** When the sale was first read, and when the present reading was asked for. */
  openedAtMs = 0;
  readAtMs = 0;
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

  status(): ReturnType<typeof statusOf> {
    return statusOf({ sale: this.sale, nowMs: this.nowMs() });
  }

  refresh(): void {
    this.poll.wake();
  }

  get hasClock(): boolean {
    return this.offsetMs !== undefined;
  }

  /** The monotonic clock may stand still while a device sleeps. */
  resync(): void {
    this.clockDueMs = 0;
    this.poll.wake();
  }

  private async read(): Promise<number> {
    if (!SLUG.test(this.saleId)) {
      console.error(`<flash-sale>: "${this.saleId}" cannot be a sale's id, which has only a-z, 0-9 and hyphens.`);
      this.trouble = 'not_found';
      this.listener.onRead(undefined);
      return Infinity;
    }
    const askedMs = performance.now();
    const [result] = await Promise.all([this.client.getSale(this.saleId), this.readClock()]);
    const before = this.sale;
    if (this.offsetMs !== undefined && (result.ok || result.problem.code === 'not_found')) {
      this.sale = result.ok ? result.data : undefined;
      this.trouble = result.ok ? undefined : 'not_found';
      this.readAtMs = askedMs + this.offsetMs;
      this.openedAtMs ||= this.readAtMs;
    } else {
      this.trouble = 'unavailable';
    }
    this.listener.onRead(before);
    return this.restMs();
  }

  private async readClock(): Promise<void> {
    if (performance.now() < this.clockDueMs) return;
    const result = await this.client.getTime();
    if (!result.ok) return;
    this.offsetMs = Date.parse(result.data.now) - performance.now();
    this.buyerClaim = result.data.buyerClaim ?? 'sub';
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
