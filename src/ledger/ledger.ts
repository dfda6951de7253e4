import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Database } from '../database/database.js';
import type { Sql } from '../database/session.js';
import { RedisClock } from '../redis/redis-clock.js';
import { REDIS_TIMEOUT_MS, type ScriptArgument } from '../redis/redis-connection.js';
import type { Script } from '../redis/script.js';
import { Unavailable } from '../runtime/unavailable.js';
import { within } from '../runtime/within.js';
import type { Change } from './records/changes.js';
import { FlushJobs } from './flush/flush-jobs.js';
import { Flusher } from './flush/flusher.js';
import { lockLedger, openLedger } from './ledger-rows.js';
import { OpenSales } from './open-sales.js';
import { saleScript } from './sale-script.js';
import { type Answer, SaleStore } from './sale-store.js';
import { returnEvents } from './stored-moves.js';
import { Verifier } from './recovery/verifier.js';
import { writeChanges } from './flush/write-changes.js';

const FIRST_LOOK_MS = 500;
// A payment waits for its sale's whole backlog, so Redis may run only this far ahead of a MySQL that is up.
const MAX_CHANGES_AHEAD = 16_000;
const MAX_BULK_BYTES = 2 * 1024 * 1024;
const USUAL_CHANGE_BYTES = 512;
const MAX_PAUSE_MS = 1000;
// No buyer waits for paced work, but a payment waits behind it.
const MAX_PACED_CHANGES_AHEAD = 4000;

const RELEASE_LINE = saleScript(import.meta.url, 'release-line');

/**
 * How a script's changes reach MySQL, and so how far Redis may run ahead of it.
 * - `job`: a worker flushes them soon. The caller pauses for a moment only if MySQL is up and far behind.
 * - `caller`: the same, but the caller goes on to `untilStored`, and a job would only make its batches smaller.
 * - `paced`: for a loop of steps, such as expiry. It goes no faster than MySQL, and fails if MySQL does.
 */
type Flush = 'job' | 'caller' | 'paced';

/** The way to a sale's state. While the sale is open, Redis decides and MySQL remembers. Once closed, it is in MySQL alone. */
@Injectable()
export class Ledger {
  constructor(
    private readonly store: SaleStore,
    private readonly database: Database,
    private readonly verifier: Verifier,
    private readonly flusher: Flusher,
    private readonly jobs: FlushJobs,
    private readonly openSales: OpenSales,
    private readonly monitor: DatabaseMonitor,
    private readonly settings: Settings,
    private readonly clock: RedisClock,
  ) {}

  /** Stores a new sale's rows and loads them into Redis. False if the id is taken. */
  async open(saleId: string, rows: Change[]): Promise<boolean> {
    const isNew = await this.database.transaction(async (sql) => {
      if (!(await openLedger(sql, saleId))) return false;
      await writeChanges(sql, saleId, rows);
      return true;
    });
    // The first call may join a verify that looked before the sale was there.
    if (isNew && !(await this.verifier.verify(saleId))) await this.verifier.verify(saleId);
    return isNew;
  }

  /** Runs a script behind the fence, after a verify if need be. Undefined if the sale is closed, or there is none. */
  async run(
    saleId: string,
    script: Script,
    args: ScriptArgument[] = [],
    flush: Flush = 'job',
  ): Promise<Answer | undefined> {
    if (!this.openSales.has(saleId) && !(await this.mayBeOpen(saleId))) return undefined;
    const answer = await this.runIfVerified(saleId, script, args, flush);
    if (typeof answer !== 'string') return answer;
    const settling = answer === 'closed' ? this.flusher.drain(saleId) : Promise.resolve();
    const isOpen = await within(
      REDIS_TIMEOUT_MS,
      'verifying a sale',
      settling.then(() => this.verifier.verify(saleId)),
    );
    if (!isOpen) return undefined;
    const second = await this.runIfVerified(saleId, script, args, flush);
    if (typeof second === 'string') throw new Unavailable('the sale is being verified');
    return second;
  }

  async runIfVerified(
    saleId: string,
    script: Script,
    args: ScriptArgument[],
    flush: Flush = 'job',
  ): Promise<Answer | 'unverified' | 'closed'> {
    const answer = await this.store.ask(saleId, script, args).catch((error: unknown) => {
      // A script whose answer was lost may have run.
      this.openSales.noteChange(saleId);
      throw error;
    });
    if (typeof answer === 'string') return answer;
    this.clock.noteSaleOffset(saleId, answer.clockOffsetMs);
    this.openSales.note(saleId, answer.changeCount > 0);
    if (answer.changeCount === 0) return answer;
    if (flush !== 'caller') this.jobs.noteChanges(saleId, answer.changeCount);
    await this.letMysqlCatchUp(answer, flush);
    return answer;
  }

  /** `changes` are those of the script's outbox entry, if it sent them back. False if one may have been parked. */
  untilStored(answer: Answer, changes?: string): Promise<boolean> {
    return this.flusher.untilStored(answer, { changes });
  }

  /** When a buyer's change may be answered, as `ORDER_ACK` says. */
  async untilAcknowledged(answer: Answer): Promise<void> {
    if (this.settings.orderAck === 'mysql') await this.untilStored(answer);
  }

  /** If not, a purchase would only hold units for a buyer who is told 503. */
  get canAcknowledge(): boolean {
    return this.settings.orderAck === 'redis' || this.monitor.isUp;
  }

  /** Releases part of a SKU's line, or of every line that is over. The answer's `changeCount` is 0 when none is left. */
  releaseLine(saleId: string, sku = ''): Promise<Answer | undefined> {
    return this.run(saleId, RELEASE_LINE, [sku], 'paced');
  }

  /** One transaction on a closed sale, or on the payments that belong to no sale. `decide` reads, and names the changes. */
  changeClosed<T>(saleId: string | null, decide: (sql: Sql) => Promise<{ result: T; changes: Change[] }>): Promise<T> {
    return this.database.reserved.transaction(async (sql) => {
      if (saleId === null) await sql.query('SELECT id FROM event_counter FOR UPDATE');
      else if ((await lockLedger(sql, saleId))?.state === 'open') throw new Unavailable('the sale is open');
      const { result, changes } = await decide(sql);
      const returns = saleId === null ? [] : await returnEvents(sql, saleId, changes, this.clock.nowMs());
      await writeChanges(sql, saleId, [...changes, ...returns]);
      return result;
    });
  }

  private async letMysqlCatchUp(answer: Answer, flush: Flush): Promise<void> {
    // Paced work must not fill the backlog, or the very units that it frees could not be bought.
    const maxChanges =
      flush === 'paced' ? Math.min(MAX_PACED_CHANGES_AHEAD, 0.9 * this.settings.maxBacklog) : MAX_CHANGES_AHEAD;
    if (!isFarAhead(answer, maxChanges)) return;
    if (flush === 'paced') return this.flusher.drain(answer.saleId);
    // The change is made whatever becomes of the flush, which logs its own faults.
    if (this.monitor.isUp) await this.flusher.untilStored(answer, { timeoutMs: MAX_PAUSE_MS }).catch(() => undefined);
  }

  /** After a restore, Redis may have a sale that MySQL lacks. Its word is taken only while MySQL cannot be asked. */
  private async mayBeOpen(saleId: string): Promise<boolean> {
    if (!this.monitor.isUp) return true;
    const state = await within(FIRST_LOOK_MS, 'a look', this.verifier.storedState(saleId)).catch(() => 'open');
    if (state === 'deleted') await this.flusher.fenceOff(saleId);
    return state === 'open';
  }
}

function isFarAhead({ backlogBytes, seq, flushedSeq }: Answer, maxChanges: number): boolean {
  const changes = seq - flushedSeq;
  return changes > maxChanges || backlogBytes - USUAL_CHANGE_BYTES * changes > MAX_BULK_BYTES;
}
