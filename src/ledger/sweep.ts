import { EventEmitter } from 'node:events';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { within } from '../runtime/within.js';
import { Flusher } from './flush/flusher.js';
import type { LedgerRow, Position } from './ledger-rows.js';
import { OpenSales } from './open-sales.js';
import { saleScript } from './sale-script.js';
import { type Answer, SaleStore } from './sale-store.js';
import { Verifier } from './recovery/verifier.js';

const RETRY_PARKED_EVERY_MS = 10_000;
const LAST_FLUSH_TIMEOUT_MS = 5000;

const SURVEY = saleScript(import.meta.url, 'survey');

export interface Survey {
  saleId: string;
  nowMs: number;
  nextDeadlineMs?: number;
  /** Entries in all of the sale's lines. */
  waiting: number;
  status: 'scheduled' | 'live' | 'paused' | 'ended';
  startsAtMs: number;
  hasRoom: boolean;
  /** Changes that MySQL does not have yet. */
  backlog: number;
}

interface SweepEvents {
  /** In workers only. */
  surveyed: [Survey];
}

/** Jobs and timers can be lost, so a plain timer in each worker verifies, flushes and closes every sale that is in Redis. */
@Injectable()
export class Sweep extends EventEmitter<SweepEvents> implements OnApplicationShutdown {
  /** What the pulse knows, which expiry sets. No sale closes without it. */
  stalls: () => string | undefined = () => undefined;
  private readonly surveys = new SingleFlight<void>();
  /** Apart from the surveys, so that a long flush or rebuild delays no deadline. */
  private readonly chores = new SingleFlight<unknown>();
  private retryParkedAtMs = 0;

  constructor(
    private readonly store: SaleStore,
    private readonly openSales: OpenSales,
    private readonly verifier: Verifier,
    private readonly flusher: Flusher,
    private readonly monitor: DatabaseMonitor,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {
    super();
  }

  async onApplicationShutdown(): Promise<void> {
    if (!this.settings.runsJobs || !this.monitor.isUp) return;
    const flushes = Promise.all(this.openSales.lastKnown.map((saleId) => this.flusher.drain(saleId)));
    await within(LAST_FLUSH_TIMEOUT_MS, 'the last flush', flushes).catch((error) => this.log.fault('a flush', error));
  }

  async sweep(): Promise<void> {
    if (!this.monitor.isUp) {
      for (const saleId of this.openSales.lastKnown) this.tend(saleId);
      return;
    }
    const ledgers = await this.openSales.list();
    const retriesParked = performance.now() > this.retryParkedAtMs;
    if (retriesParked) this.retryParkedAtMs = performance.now() + RETRY_PARKED_EVERY_MS;
    for (const ledger of ledgers) {
      const { saleId } = ledger;
      if (ledger.state === 'open') this.tend(saleId, ledger);
      else this.chore('evicting a sale', saleId, () => this.flusher.evictSoon(ledger));
      if (retriesParked && ledger.parked > 0)
        this.chore('retrying parked changes', saleId, () => this.flusher.retryParked(saleId));
    }
  }

  private tend(saleId: string, ledger?: LedgerRow): void {
    if (!this.settings.runsJobs) return;
    this.surveys
      .run(saleId, () => this.survey(saleId, ledger))
      .catch((error: unknown) => this.log.fault('the sweep', error, { saleId }));
  }

  private async survey(saleId: string, ledger?: LedgerRow): Promise<void> {
    const stalls = this.stalls();
    const closing = stalls && ledger?.parked === 0 ? [stalls, ledger.epoch, ledger.seq] : ['', '', ''];
    const answer = await this.store.ask(saleId, SURVEY, closing);
    if (typeof answer !== 'string') this.emit('surveyed', surveyOf(answer));
    if (!ledger) return;

    if (answer === 'unverified' || (answer !== 'closed' && !mayFollow(answer, ledger))) {
      this.chore('a verify', saleId, () => this.verifier.verifyUnasked(saleId));
    } else if (answer === 'closed' || answer.seq > answer.flushedSeq) {
      this.chore('a flush', saleId, () => this.flusher.drain(saleId));
    } else if (answer.flushedSeq > ledger.seq) {
      this.chore('a verify', saleId, () => this.verifier.verifyUnasked(saleId));
    }
  }

  private chore(what: string, saleId: string, work: () => Promise<unknown>): void {
    if (!this.settings.runsJobs) return;
    this.chores.run(`${what} ${saleId}`, work).catch((error: unknown) => this.log.fault(what, error, { saleId }));
  }
}

/** A Redis that is further on than MySQL shows its history with its next flush. */
function mayFollow({ epoch, seq, mark }: Position, stored: Position): boolean {
  return epoch === stored.epoch && (seq > stored.seq || (seq === stored.seq && mark === stored.mark));
}

function surveyOf({ saleId, nowMs, seq, flushedSeq, values }: Answer): Survey {
  const [deadline, waiting, status, startsAt, room] = values;
  return {
    saleId,
    nowMs,
    nextDeadlineMs: deadline ? Number(deadline) : undefined,
    waiting: Number(waiting),
    status: status as Survey['status'],
    startsAtMs: Number(startsAt),
    hasRoom: room !== '',
    backlog: seq - flushedSeq,
  };
}
