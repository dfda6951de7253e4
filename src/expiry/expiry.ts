import { EventEmitter } from 'node:events';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Ledger } from '../ledger/ledger.js';
import { splitRecords } from '../ledger/records/changes.js';
import { saleScript } from '../ledger/sale-script.js';
import { Sweep } from '../ledger/sweep.js';
import { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { HoldStore } from './hold-store.js';
import { Pulse } from './pulse.js';
import { TimingWheel } from './timing-wheel.js';

const TICK_MS = 50;

const EXPIRE = saleScript(import.meta.url, 'expire');

interface ExpiryEvents {
  /** For each batch, with how late its oldest order expired. */
  expired: [count: number, lagMs: number];
}

/**
 * Wakes up for each sale's earliest deadline. The deadlines themselves are a sorted set in Redis, and the sweep refills
 * the wheel from it, so the wheel's size follows the sales and not their orders. Redis's clock decides what is due.
 */
@Injectable()
export class Expiry extends EventEmitter<ExpiryEvents> implements OnApplicationShutdown {
  private readonly wheel = new TimingWheel<string>({ clock: () => performance.now(), tickMs: TICK_MS });
  private readonly runs = new SingleFlight<void>();
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private isStopped = false;

  constructor(
    private readonly ledger: Ledger,
    private readonly pulse: Pulse,
    private readonly holds: HoldStore,
    private readonly log: Log,
    sweep: Sweep,
  ) {
    super();
    sweep.stalls = () => pulse.stalls;
    sweep.on('surveyed', ({ saleId, nextDeadlineMs, nowMs }) => this.wakeAt(saleId, nextDeadlineMs, nowMs));
  }

  onApplicationShutdown(): void {
    this.isStopped = true;
    clearInterval(this.ticker);
  }

  private wakeAt(saleId: string, deadlineMs: number | undefined, redisNowMs: number): void {
    if (deadlineMs === undefined) this.wheel.delete(saleId);
    else this.wheel.set(saleId, performance.now() + deadlineMs - redisNowMs);
  }

  private tick(): void {
    for (const saleId of this.wheel.advance()) {
      this.runs
        .run(saleId, () => this.expireDue(saleId))
        .catch((error: unknown) => this.log.fault('expiry', error, { saleId }));
    }
  }

  /** An order that looks unpaid may not be, if payments were turned away or could not come. */
  private async expireDue(saleId: string): Promise<void> {
    let toLookUp: string[] = [];
    while (!this.pulse.isOutage && !this.isStopped) {
      const lookedAtMs = await this.holds.collect();
      const [isAnyHeld, ends, stalls] = await Promise.all([
        this.holds.isAnyHeld(lookedAtMs),
        this.holds.endsOf(toLookUp),
        this.pulse.beat(),
      ]);
      if (!stalls) return;
      const lookedUp = isAnyHeld ? ends.map((end) => end.join('\t')).join('\n') : 'none';
      const answer = await this.ledger.run(saleId, EXPIRE, [stalls, lookedAtMs, lookedUp], 'paced');
      if (!answer) return;
      const [next, lagMs, unknownIds] = answer.values;
      toLookUp = splitRecords(unknownIds);
      if (answer.changeCount > 0) this.emit('expired', answer.changeCount, Number(lagMs));
      if (!next || Number(next) > answer.nowMs)
        return this.wakeAt(saleId, next ? Number(next) : undefined, answer.nowMs);
    }
  }
}
