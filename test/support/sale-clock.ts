import { setTimeout as sleep } from 'node:timers/promises';
import { saleKey } from '../../src/ledger/records/sale-keys.js';
import type { Deployment } from './deployment.js';

/** How long a process may answer from what it last read of a sale. */
const LEASE_MS = 200;

// A sale that has closed must not get its key back.
const SET_OFFSET = `if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[1], 'clockOffset', ARGV[1]) end`;

/**
 * The clock of one sale: Redis's time plus an offset that only tests write. Scripts read it from the sale's `meta`.
 * MySQL keeps it too, for lists and for a rebuild, so both must be up for a move.
 * Holds and stalls keep Redis's own time, so a move leaves them behind. Bring them about first, and move the clock afterwards.
 */
export class SaleClock {
  private offsetMs = 0;
  private moves: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly deployment: Deployment,
    private readonly saleId: string,
  ) {}

  nowMs(): number {
    return Date.now() + this.offsetMs;
  }

  /** It runs on from there. A time that has passed already moves nothing. */
  async moveTo(atMs: number): Promise<void> {
    await (this.moves = this.moves.then(() => this.advance(atMs - this.nowMs())));
    await sleep(LEASE_MS + 5);
  }

  private async advance(byMs: number): Promise<void> {
    if (byMs <= 0) return;
    const { deployment, saleId } = this;
    const offsetMs = this.offsetMs + Math.ceil(byMs);
    await deployment.sql('UPDATE ledgers SET clock_offset_ms = ? WHERE sale_id = ?', [offsetMs, saleId]);
    await deployment.redis.eval(SET_OFFSET, 1, saleKey(deployment.prefix, saleId, 'meta'), offsetMs);
    this.offsetMs = offsetMs;
  }
}
