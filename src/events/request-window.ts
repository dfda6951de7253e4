import { EventEmitter, once } from 'node:events';
import type { DueDelivery, TriedDelivery } from './delivery-queue.js';
import { type Attempt, GONE } from './webhook-sender.js';

const REFILL_EVERY_MS = 200;

/** One endpoint's requests. The next starts as soon as any ends, so a slow answer takes up only its own place. */
export class RequestWindow {
  /** How many deliveries to offer, so that they do not run out while MySQL is asked for more. */
  readonly offerSize: number;
  private waiting: DueDelivery[] = [];
  private readonly running = new Map<string, Promise<void>>();
  private readonly tried: TriedDelivery[] = [];
  private readonly events = new EventEmitter<{ low: [] }>();
  private isBehind = false;
  private isShut = false;

  constructor(
    private readonly concurrency: number,
    private readonly send: (delivery: DueDelivery) => Promise<Attempt>,
  ) {
    this.offerSize = Math.min(Math.max(4 * concurrency, 100), 512);
  }

  /** Those that are under way or not yet recorded, and so still look due. */
  get busyIds(): string[] {
    return [...this.running.keys(), ...this.tried.map(({ eventId }) => eventId)];
  }

  /** Replaces what waits, so that a more urgent delivery goes to the front. */
  offer(due: DueDelivery[]): void {
    const busyIds = new Set(this.busyIds);
    this.waiting = due.filter(({ eventId }) => !busyIds.has(eventId));
    this.isBehind = due.length === this.offerSize;
    this.startRequests();
  }

  /** The attempts that have ended since the last call. */
  takeTried(): TriedDelivery[] {
    return this.tried.splice(0);
  }

  async untilOfferIsDue(): Promise<void> {
    await once(this.events, 'low', { signal: AbortSignal.timeout(REFILL_EVERY_MS) }).catch(() => undefined);
    if (this.tried.length > 0 || this.running.size < this.concurrency) return;
    // An endpoint that hangs costs MySQL nothing, and what comes next is chosen when it has room again.
    this.waiting = [];
    await Promise.race(this.running.values());
  }

  /** Starts no more, and waits for those that run. */
  async shut(): Promise<void> {
    this.isShut = true;
    await Promise.all(this.running.values());
  }

  private startRequests(): void {
    while (!this.isShut && this.running.size < this.concurrency && this.waiting.length > 0) {
      const delivery = this.waiting.shift()!;
      this.running.set(delivery.eventId, this.attempt(delivery));
    }
  }

  private async attempt(delivery: DueDelivery): Promise<void> {
    const attempt = await this.send(delivery);
    this.running.delete(delivery.eventId);
    this.tried.push({ ...delivery, ...attempt });
    if (attempt.responseStatus === GONE) this.isShut = true;
    this.startRequests();
    if (this.isBehind && this.waiting.length <= this.offerSize / 2) this.events.emit('low');
  }
}
