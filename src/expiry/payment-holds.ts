import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { Database } from '../database/database.js';
import { isSnowflake } from '../http/validation/formats.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import { Outages } from '../ledger/outages.js';
import { saleScript } from '../ledger/sale-script.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Log } from '../runtime/log.js';
import { within } from '../runtime/within.js';
import { HOLDS_AT_ONCE, HoldStore } from './hold-store.js';

const MAX_WAIT_MS = 400;
// A payment that hangs gets its 503 seconds later, when its order would be gone. So a slow one is held meanwhile.
const SLOW_MS = 100;
const HOLD_SLOW_AGAIN_MS = 500;
const SLOW_HOLD_MS = 2000;
// Beyond this, the oldest hold runs out one grace after it was last renewed.
const MAX_RENEWED = 50_000;
// Covers a renewal that is late because it waited for a server that does not answer.
const RENEWAL_SLACK_MS = 2000;

const TOUCH = saleScript(import.meta.url, 'touch');

interface Paying {
  orderId: string;
  holdAtMs: number;
}

/** Keeps an order from expiring once its payment was turned away, until the grace has passed since payments work again. */
@Injectable()
export class PaymentHolds {
  readonly renewEveryMs: number;
  private readonly paying = new Set<Paying>();
  /** The orders whose holds this process renews, oldest first. */
  private readonly refused = new Set<string>();
  private readonly holdMs: number;

  constructor(
    private readonly store: HoldStore,
    private readonly outages: Outages,
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly clock: RedisClock,
    private readonly log: Log,
    settings: Settings,
  ) {
    const graceMs = settings.expiryGraceSeconds * 1000;
    this.renewEveryMs = Math.min(Math.max(graceMs / 10, 500), 3000);
    this.holdMs = graceMs + this.renewEveryMs + RENEWAL_SLACK_MS;
  }

  /** Runs an authenticated payment. If `work` fails with anything but a 4xx, the order is held before that is passed on. */
  async whilePaying<T>(orderId: string, work: () => Promise<T>): Promise<T> {
    if (!isSnowflake(orderId)) return work();
    const paying = { orderId, holdAtMs: performance.now() + SLOW_MS };
    this.paying.add(paying);
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Problem && error.status < 500)) await this.holdRefused(orderId);
      throw error;
    } finally {
      this.paying.delete(paying);
    }
  }

  private async holdRefused(orderId: string): Promise<void> {
    this.refused.delete(orderId);
    this.refused.add(orderId);
    if (this.refused.size > MAX_RENEWED) this.refused.delete(this.refused.values().next().value!);
    await within(MAX_WAIT_MS, 'a hold', this.hold([orderId], this.holdMs)).catch((error: unknown) =>
      this.log.fault('holding an order', error),
    );
  }

  holdSlow(): void {
    const nowMs = performance.now();
    const slow = [...this.paying].filter(({ holdAtMs }) => holdAtMs <= nowMs);
    for (const paying of slow) paying.holdAtMs = nowMs + HOLD_SLOW_AGAIN_MS;
    const orderIds = slow.map(({ orderId }) => orderId);
    this.hold(orderIds, SLOW_HOLD_MS).catch((error: unknown) => this.log.fault('holding an order', error));
  }

  renew(): Promise<void> {
    return this.hold([...this.refused], this.holdMs);
  }

  /** Apart from the renewals, since it hangs for as long as a payment would. */
  async stopRenewingPayable(): Promise<void> {
    for (const orderIds of chunksOf([...this.refused])) {
      if (!(await this.outages.check())) return;
      const sales = await this.database.query<{ sale_id: string }>(
        'SELECT DISTINCT sale_id FROM orders WHERE id IN (?)',
        [orderIds.map(BigInt)],
      );
      await Promise.all(sales.map(({ sale_id }) => this.ledger.run(sale_id, TOUCH)));
      await this.hold(orderIds, this.holdMs);
      for (const orderId of orderIds) this.refused.delete(orderId);
    }
  }

  private async hold(orderIds: string[], forMs: number): Promise<void> {
    for (const chunk of chunksOf(orderIds)) await this.store.leave(chunk, Math.ceil(this.clock.nowMs() + forMs));
  }
}

function* chunksOf(orderIds: string[]): Generator<string[]> {
  for (let at = 0; at < orderIds.length; at += HOLDS_AT_ONCE) yield orderIds.slice(at, at + HOLDS_AT_ONCE);
}
