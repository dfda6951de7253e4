import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { type LedgerRow, ledgersInRedis } from './ledger-rows.js';

const BUSIEST = 3;

/** The sales that are in Redis. The last list is kept, so that their orders can be found while MySQL is down. */
@Injectable()
export class OpenSales {
  private readonly ids = new Set<string>();
  private changed: string[] = [];
  private displacedAtMs = -Infinity;

  constructor(private readonly database: Database) {}

  get lastKnown(): string[] {
    return [...this.ids];
  }

  /** The few that this process changed last, where a new order most likely is. */
  get busiest(): string[] {
    return this.changed;
  }

  /** Since then, this process has changed no other sale than those. */
  get busiestAloneSinceMs(): number {
    return this.displacedAtMs;
  }

  get count(): number {
    return this.ids.size;
  }

  has(saleId: string): boolean {
    return this.ids.has(saleId);
  }

  note(saleId: string, isChanged: boolean): void {
    this.ids.add(saleId);
    if (isChanged) this.noteChange(saleId);
  }

  noteChange(saleId: string): void {
    if (this.changed[0] === saleId) return;
    this.changed = [saleId, ...this.changed.filter((other) => other !== saleId)];
    this.keepChanged(this.changed.slice(0, BUSIEST));
  }

  /** Includes closed sales whose keys may still be there. */
  async list(): Promise<LedgerRow[]> {
    // A sale that is noted during the query may be newer than its answer.
    const gone = new Set(this.ids);
    const ledgers = await ledgersInRedis(this.database.reserved);
    for (const { saleId } of ledgers.filter(({ state }) => state === 'open')) {
      gone.delete(saleId);
      this.ids.add(saleId);
    }
    for (const saleId of gone) this.ids.delete(saleId);
    this.keepChanged(this.changed.filter((saleId) => this.ids.has(saleId)));
    return ledgers;
  }

  private keepChanged(saleIds: string[]): void {
    if (saleIds.length < this.changed.length) this.displacedAtMs = performance.now();
    this.changed = saleIds;
  }
}
