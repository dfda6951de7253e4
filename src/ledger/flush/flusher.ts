import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Database } from '../../database/database.js';
import { ScriptFault } from '../../redis/script-fault.js';
import { Log } from '../../runtime/log.js';
import { SingleFlight } from '../../runtime/single-flight.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { within } from '../../runtime/within.js';
import type { Change } from '../records/changes.js';
import { commitEntries } from './commit-entries.js';
import { type LedgerRow, lockLedger, type Position, readLedger } from '../ledger-rows.js';
import { BATCH_BYTES, BATCH_CHANGES, joinSlices, type OutboxSlice, sliceRead, sliceWritten } from './outbox.js';
import { parkedChanges, Parking } from './parked-changes.js';
import { RECORD_KINDS } from '../records/records.js';
import { saleScript } from '../sale-script.js';
import { type Answer, SaleStore } from '../sale-store.js';

// Leaves a payment provider that waits five seconds time to get its 503.
const STORE_TIMEOUT_MS = 3000;
// Answers that left Redis before the trim do not know of the last commit, so it is remembered for them.
const REMEMBER_COMMIT_MS = 100;

const READ = saleScript(import.meta.url, 'read-outbox');
const TRIM = saleScript(import.meta.url, 'trim-outbox');
const IS_STORED = saleScript(import.meta.url, 'is-stored');
const FENCE_OFF = saleScript(import.meta.url, 'fence-off');
const UNLINK = saleScript(import.meta.url, 'unlink');

/** How far MySQL has come, and whether the outbox held more than one batch. */
interface Progress extends Position {
  hasMore: boolean;
  /** Of the entries that this very batch has committed. */
  marks?: Set<string>;
  isWhole?: true;
}

/** Moves a sale's outbox into MySQL, one transaction for each batch. Any number of processes may do so at once. */
@Injectable()
export class Flusher extends EventEmitter<{
  /** Changes that this process has just committed. */
  flushed: [saleId: string, changes: Change[]];
}> {
  private readonly batches = new SingleFlight<Progress>();
  /** What each caller wants of a sale's next batch. Undefined for one who does not have the changes at hand. */
  private readonly wanted = new Map<string, (OutboxSlice | undefined)[]>();
  private readonly lastCommits = new LRUCache<string, Position>({ max: 1000, ttl: REMEMBER_COMMIT_MS });

  constructor(
    private readonly store: SaleStore,
    private readonly database: Database,
    private readonly log: Log,
  ) {
    super();
  }

  /** Flushes at least what the outbox holds now. */
  async drain(saleId: string): Promise<void> {
    while ((await this.nextBatch(saleId)).hasMore);
  }

  /**
   * Resolves once MySQL has committed all that a script did and saw. Callers that wait together share one commit.
   * If each brings the `changes` of its script's entry, and no other entry lies between, the outbox need not be read.
   * True if the commit has also shown that no change is parked.
   */
  async untilStored(answer: Answer, { changes = '', timeoutMs = STORE_TIMEOUT_MS } = {}): Promise<boolean> {
    const { saleId, epoch, seq, flushedSeq } = answer;
    if (flushedSeq >= seq) return false;
    const written = changes === '' ? undefined : sliceWritten(answer, changes);
    const flushing = async (): Promise<boolean> => {
      for (;;) {
        const stored = await this.nextBatch(saleId, written).catch((error: Error) => {
          if (error instanceof ScriptFault) throw error;
          this.log.fault('a flush', error, { saleId });
          throw new Unavailable(`the change is not in MySQL yet: ${error.message}`);
        });
        if (stored.epoch === epoch && stored.seq >= seq) {
          await this.confirmStored(answer, stored);
          return stored.isWhole === true;
        }
        if (stored.epoch !== epoch || !stored.hasMore) throw new Unavailable('the sale was verified meanwhile');
      }
    };
    return within(timeoutMs, 'the flush', flushing());
  }

  /** Offers MySQL the changes that it rejected, and says how many it rejects still. */
  retryParked(saleId: string): Promise<number> {
    return this.database.transaction(async (sql) => {
      const ledger = await lockLedger(sql, saleId);
      if (!ledger?.parked) return 0;
      const parking = new Parking(sql, ledger);
      const parked = await parkedChanges(sql, saleId);
      for (const kind of RECORD_KINDS) {
        const records = parked.filter((change) => change.kind === kind.name).map(({ record }) => record);
        for (let at = 0; at < records.length; at += 100) await parking.upsert(kind, records.slice(at, at + 100));
      }
      await parking.recount();
      return parking.newlyParked;
    });
  }

  /** Takes a closed or deleted sale out of Redis. */
  async evict({ saleId, epoch }: Pick<LedgerRow, 'saleId' | 'epoch'>): Promise<void> {
    await this.store.call(saleId, UNLINK, [epoch]);
    await this.database.execute(
      "UPDATE ledgers SET in_redis = FALSE WHERE sale_id = ? AND epoch = ? AND state <> 'open'",
      [saleId, epoch],
    );
  }

  /** The same, once no caller can still be waiting: one whose entry another process flushed must find its mark in Redis. */
  async evictSoon(ledger: LedgerRow): Promise<void> {
    await this.fenceOff(ledger.saleId, ledger.epoch);
    await sleep(STORE_TIMEOUT_MS, undefined, { ref: false });
    await this.evict(ledger);
  }

  /** With no epoch, whichever Redis has. */
  async fenceOff(saleId: string, epoch?: number): Promise<void> {
    await this.store.call(saleId, FENCE_OFF, [epoch ?? '']);
  }

  /** MySQL has come as far as the answer's number, but may have come there by another history. */
  private async confirmStored({ saleId, mark }: Answer, stored: Progress): Promise<void> {
    if (stored.marks?.has(mark) || stored.mark === mark) return;
    if ((await this.store.call(saleId, IS_STORED, [mark, stored.seq, stored.mark])) !== 1) {
      throw new Unavailable('Redis has lost writes, and the change may be among them');
    }
  }

  /** A batch that starts after this call. One runs at a time for a sale, and those who ask meanwhile share the next. */
  private nextBatch(saleId: string, slice?: OutboxSlice): Promise<Progress> {
    if (!this.wanted.has(saleId)) this.wanted.set(saleId, []);
    this.wanted.get(saleId)!.push(slice);
    return this.batches.runNext(saleId, async () => {
      const known = joinSlices(this.wanted.get(saleId) ?? [], this.lastCommits.get(saleId));
      this.wanted.delete(saleId);
      this.lastCommits.delete(saleId);
      const progress = await this.flushBatch(saleId, known);
      this.lastCommits.set(saleId, progress);
      return progress;
    });
  }

  private async readOutbox(saleId: string): Promise<OutboxSlice | undefined> {
    const answer = await this.store.ask(saleId, READ, [BATCH_CHANGES, BATCH_BYTES]);
    return typeof answer === 'string' ? undefined : sliceRead(answer);
  }

  private async flushBatch(saleId: string, known?: OutboxSlice): Promise<Progress> {
    const outbox = known ?? (await this.readOutbox(saleId));
    if (!outbox) {
      const ledger = await readLedger(this.database.reserved, saleId);
      return { epoch: ledger?.flushedEpoch ?? 0, seq: ledger?.seq ?? 0, mark: ledger?.mark ?? '', hasMore: false };
    }
    const { epoch, entries } = outbox;
    if (entries.length === 0) return { epoch, seq: outbox.flushedSeq, mark: outbox.flushedMark, hasMore: false };

    const written = await commitEntries(this.database, saleId, epoch, entries);
    if (!written) {
      // This Redis is an old primary or has lost writes, or MySQL has gone back in time. Only a verify can tell what to do.
      await this.fenceOff(saleId, epoch);
      throw new Unavailable('MySQL refused a flush from this Redis');
    }
    const { ledger, changes, newlyParked, isWhole } = written;
    if (newlyParked > 0) {
      this.log.error('MySQL rejected changes, which are parked; the audit lists them', { saleId, count: newlyParked });
    }
    if (ledger.state === 'open') {
      // Nobody waits for the trim: if it is lost, the next flush skips these entries.
      this.store
        .ask(saleId, TRIM, [epoch, ledger.seq, ledger.mark])
        .catch((error: unknown) => this.log.fault('a trim', error));
    } else if (ledger.state === 'closed') {
      // The sweep evicts it.
      await this.fenceOff(saleId, epoch);
    } else {
      await this.evict(ledger);
    }
    this.emit('flushed', saleId, changes);
    const marks = new Set(written.entries.map(({ mark }) => mark));
    return { epoch, seq: ledger.seq, mark: ledger.mark, marks, isWhole, hasMore: ledger.seq < outbox.seq };
  }
}
