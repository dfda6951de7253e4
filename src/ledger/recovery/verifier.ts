import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Settings } from '../../config/settings.js';
import { Database, inTransaction } from '../../database/database.js';
import type { Sql } from '../../database/session.js';
import { RedisConnection, type ScriptArgument } from '../../redis/redis-connection.js';
import type { Script } from '../../redis/script.js';
import { Batcher } from '../../runtime/batcher.js';
import { Log } from '../../runtime/log.js';
import { SingleFlight } from '../../runtime/single-flight.js';
import { Slots } from '../../runtime/slots.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Flusher } from '../flush/flusher.js';
import { type LedgerRow, lockLedger, readLedger, readStates } from '../ledger-rows.js';
import { storedChunks } from './stored-chunks.js';
import { restoreFromRedis } from './restore-from-redis.js';
import { LEASE_MS, saleScript } from '../sale-script.js';
import { SaleStore } from '../sale-store.js';

const LOCK_WAIT_SECONDS = 5;
// Time to pass over a Sentinel or a node that does not answer.
const FRESH_CONNECTION_MS = 5000;
// Each holds a connection of the pool.
const SALES_AT_ONCE = 10;
// Fewer, so that a sale which is asked for finds a free slot, however many others wait and however large they are.
const UNASKED_SALES_AT_ONCE = 6;
const STATES_PER_QUERY = 1000;

const INSPECT = saleScript(import.meta.url, 'inspect');
const ADOPT = saleScript(import.meta.url, 'adopt');
const LOAD = saleScript(import.meta.url, 'load');
const OPEN = saleScript(import.meta.url, 'open');

interface Inspection {
  server: string;
  passesFence: boolean;
  /** Its history passes through MySQL's last flush. */
  hasStored: boolean;
  epoch: number;
  flushedSeq: number;
}

/** Decides whether what Redis holds of a sale may be sold from, and loads it from MySQL if not. */
@Injectable()
export class Verifier {
  private readonly flights = new SingleFlight<boolean>();
  private readonly slots = new Slots(SALES_AT_ONCE);
  private readonly unaskedSlots = new Slots(UNASKED_SALES_AT_ONCE);
  /** Anyone can ask for made-up sales. In batches they hold up neither a real sale, nor flushes and payments. */
  private readonly states = new Batcher(STATES_PER_QUERY, (saleIds: string[]) =>
    readStates(this.database.reserved, saleIds),
  );

  constructor(
    private readonly store: SaleStore,
    private readonly redis: RedisConnection,
    private readonly database: Database,
    private readonly flusher: Flusher,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  /** True once the sale passes the fence. False if it is closed, or there is none. */
  verify(saleId: string): Promise<boolean> {
    return this.flights.run(saleId, async () => {
      if ((await this.storedState(saleId)) !== 'open') return false;
      return this.slots.run(() =>
        this.database.withLock(`sale ${saleId}`, LOCK_WAIT_SECONDS, (sql) => this.verifyAlone(sql, saleId)),
      );
    });
  }

  /** For a sale that no request waits for. If one comes meanwhile, its `verify` goes ahead of these. */
  verifyUnasked(saleId: string): Promise<boolean> {
    return this.unaskedSlots.run(() => this.verify(saleId));
  }

  storedState(saleId: string): Promise<LedgerRow['state']> {
    return this.states.add(saleId);
  }

  private async verifyAlone(sql: Sql, saleId: string): Promise<boolean> {
    // MySQL is read first, so a sound Redis cannot seem to be behind it.
    const stored = await readLedger(sql, saleId);
    if (stored?.state !== 'open') return false;
    const seen = await this.inspect(stored);
    if (seen.passesFence) {
      const isCurrent = seen.epoch === stored.epoch && seen.hasStored;
      // What Redis has trimmed was committed, so MySQL has it by now, unless it has lost commits.
      if (isCurrent && seen.flushedSeq <= ((await readLedger(sql, saleId))?.seq ?? 0)) return true;
      await this.flusher.fenceOff(saleId, seen.epoch);
    }
    // No server can take back a sale that has never changed, and on a Cluster this costs a connection to each node.
    if (stored.seq > 0 || seen.epoch > 0 || seen.server === '') await this.confirmPrimary(stored, seen.server);

    const ledger = await raiseEpoch(sql, saleId, seen.epoch);
    if (!ledger) return false;
    const step = async (script: Script, ...args: ScriptArgument[]): Promise<unknown> => {
      const reply = await this.store.call(saleId, script, [seen.server, ledger.epoch, ...args]);
      if (reply === 'moved') throw new Unavailable('Redis changed during a verify');
      return reply;
    };

    const adopt = (): Promise<unknown> =>
      step(ADOPT, ledger.flushedEpoch, ledger.seq, ledger.mark, ledger.clockOffsetMs);
    const verdict = await adopt();
    // Gates may still refuse under leases that this server does not know of.
    const leasesOver = sleep(LEASE_MS + 5);
    let chunks = 0;
    if (verdict === 'cleared') {
      for await (const { kind, records } of storedChunks(sql, saleId))
        await step(LOAD, ++chunks, kind.name, records.join('\n'));
    } else if (verdict === 'ahead') {
      this.log.error('MySQL has lost commits; the sale is written back from Redis', { saleId });
      await inTransaction(sql, 'START TRANSACTION', async () => {
        const locked = await lockLedger(sql, saleId);
        if (locked?.epoch !== ledger.epoch) throw new Unavailable('another verify has begun');
        await restoreFromRedis({ sql, redis: this.redis, store: this.store }, locked);
        if ((await adopt()) !== 'ahead') throw new Unavailable('Redis lost the sale');
      });
    }
    await leasesOver;
    await step(OPEN, chunks);
    this.log.info(verdict === 'cleared' ? 'loaded a sale into Redis' : 'verified a sale in Redis', { saleId });
    const wasInRedis = stored.seq > 0 || stored.epoch > stored.flushedEpoch;
    if (verdict === 'cleared' && wasInRedis && this.settings.orderAck === 'redis') {
      this.log.warn('rebuilt a sale from MySQL; with ORDER_ACK=redis, acknowledged orders may be lost', { saleId });
    }
    return true;
  }

  private async inspect({ saleId, seq, mark }: LedgerRow, redis = this.redis): Promise<Inspection> {
    const [server = '', passes, hasStored, epoch, flushed] = (await this.store.call(
      saleId,
      INSPECT,
      [seq, mark],
      redis,
    )) as string[];
    return {
      server,
      passesFence: passes === '1',
      hasStored: hasStored === '1',
      epoch: Number(epoch),
      flushedSeq: Number(flushed),
    };
  }

  /** A fresh connection goes where Sentinel or Cluster now points. Without this, an old primary would take the sale back. */
  private async confirmPrimary(stored: LedgerRow, server: string): Promise<void> {
    if (server !== '' && (this.redis.target.kind === 'single' || server.startsWith('connection:'))) return;
    if (server !== '') {
      const fresh = new RedisConnection(this.redis.target);
      try {
        await fresh.open(FRESH_CONNECTION_MS);
        if ((await this.inspect(stored, fresh)).server === server) return;
      } finally {
        fresh.close();
      }
    }
    this.redis.findPrimary();
    throw new Unavailable('this Redis is not the primary');
  }
}

/** From here on no flush of an earlier epoch commits, so what MySQL holds of the sale stands still. */
function raiseEpoch(sql: Sql, saleId: string, epochInRedis: number): Promise<LedgerRow | undefined> {
  return inTransaction(sql, 'START TRANSACTION', async () => {
    const ledger = await lockLedger(sql, saleId);
    if (ledger?.state !== 'open') return undefined;
    const epoch = Math.max(ledger.epoch, epochInRedis) + 1;
    await sql.execute('UPDATE ledgers SET epoch = ? WHERE sale_id = ?', [epoch, saleId]);
    return { ...ledger, epoch };
  });
}
