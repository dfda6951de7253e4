import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Problem } from '../http/problems/problem.js';
import { isSnowflake } from '../http/validation/formats.js';
import type { PaymentRecord } from '../ledger/records/payment-record.js';
import type { OrderRecord } from '../ledger/records/records.js';
import { RedisClock } from '../redis/redis-clock.js';
import { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { within } from '../runtime/within.js';
import { type Hold, HOLDS_AT_ONCE, HoldStore } from './hold-store.js';

// A payment that hangs gets its 503 seconds later, when its order would be gone. So a slow one is held meanwhile.
const SLOW_MS = 100;
// Payments that turn slow within this time share a write.
const GATHER_MS = 20;
const HOLD_MS = 24 * 3_600_000;
const MAX_WAIT_MS = 400;
// Of those that no store has taken yet. Beyond this, the oldest is dropped.
const MAX_UNWRITTEN = 50_000;

type Payment = Pick<PaymentRecord, 'orderId' | 'provider' | 'reference'>;
type Outcome = { order: OrderRecord | null } | undefined;

interface Unanswered {
  payment: Payment;
  slowAtMs: number;
}

/** Keeps an order from expiring from when its payment is slow or turned away, until that payment or a repeat of it is answered. */
@Injectable()
export class PaymentHolds {
  /** Those that are not slow yet, oldest first. */
  private readonly young = new Set<Unanswered>();
  private readonly unwritten = new Map<string, number>();
  private readonly unwrittenEnds = new Map<string, number>();
  private readonly writes = new SingleFlight<void>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly store: HoldStore,
    private readonly clock: RedisClock,
    private readonly log: Log,
  ) {}

  /** Runs a genuine payment. One that is prompt and buys its order writes nothing here. */
  async whilePaying<T extends Outcome>(payment: Payment, work: Promise<T>): Promise<T> {
    if (!isSnowflake(payment.orderId)) return work;
    const unanswered = { payment, slowAtMs: performance.now() + SLOW_MS };
    this.young.add(unanswered);
    if (!this.timer) this.timer = setTimeout(() => this.holdSlow(), SLOW_MS);
    let outcome: T;
    try {
      outcome = await work;
    } catch (error) {
      const isYoung = this.young.delete(unanswered);
      if (error instanceof Problem && error.status < 500) await this.end(payment);
      else await this.holdRefused(payment, isYoung);
      throw error;
    }
    this.young.delete(unanswered);
    // Any process may have left a hold for an earlier try. It matters only to an order that may still be unpaid.
    if (outcome?.order?.id !== payment.orderId || outcome.order.status === 'pending_payment') await this.end(payment);
    return outcome;
  }

  /** Stores what no store would take at first. */
  async writeAgain(): Promise<void> {
    await Promise.all([this.writeHolds(), this.writeEnds()]);
  }

  private holdSlow(): void {
    const nowMs = performance.now();
    this.timer = undefined;
    for (const unanswered of this.young) {
      if (unanswered.slowAtMs > nowMs) {
        this.timer = setTimeout(() => this.holdSlow(), Math.max(unanswered.slowAtMs - nowMs, GATHER_MS));
        break;
      }
      this.young.delete(unanswered);
      remember(this.unwritten, unanswered.payment, this.clock.nowMs() + HOLD_MS);
    }
    if (this.unwritten.size > 0) void this.briefly(this.writeHolds());
  }

  /** One that was slow has its hold, which may still be on its way. */
  private holdRefused(payment: Payment, isYoung: boolean): Promise<void> {
    if (isYoung) remember(this.unwritten, payment, this.clock.nowMs() + HOLD_MS);
    return this.briefly(this.writeHolds());
  }

  private end(payment: Payment): Promise<void> {
    remember(this.unwrittenEnds, payment, this.clock.nowMs());
    return this.briefly(this.writeEnds());
  }

  private writeHolds(): Promise<void> {
    return this.writes.runNext('holds', () => writeAll(this.unwritten, (holds) => this.store.leave(holds)));
  }

  /** To MySQL alone, which has just served the payment. */
  private writeEnds(): Promise<void> {
    return this.writes.runNext('ends', () => writeAll(this.unwrittenEnds, (holds) => this.store.keep(holds)));
  }

  /** The answer waits for the write, so that a crash cannot come between them. But it does not wait long, or fail with it. */
  private briefly(write: Promise<void>): Promise<void> {
    return within(MAX_WAIT_MS, 'a hold', write).catch((error: unknown) => this.log.fault('holding an order', error));
  }
}

function remember(holds: Map<string, number>, { orderId, provider, reference }: Payment, untilMs: number): void {
  const name = `${orderId}\t${createHash('sha256').update(`${provider}\t${reference}`).digest('hex').slice(0, 16)}`;
  if (!holds.has(name)) holds.set(name, Math.floor(untilMs));
  if (holds.size > MAX_UNWRITTEN) holds.delete(holds.keys().next().value!);
}

async function writeAll(unwritten: Map<string, number>, write: (holds: Hold[]) => Promise<unknown>): Promise<void> {
  const all = [...unwritten];
  for (let at = 0; at < all.length; at += HOLDS_AT_ONCE) {
    const holds = all.slice(at, at + HOLDS_AT_ONCE);
    await write(holds);
    for (const [name] of holds) unwritten.delete(name);
  }
}
