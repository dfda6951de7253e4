import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { type LedgerRow, ledgersInRedis } from './ledger-rows.js';

const BUSIEST = 3;

/** The sales that are in Redis. The last list is kept, so that their orders can be found while MySQL is down. */
@Injectable()
export class OpenSales {
  private ids = new Set<string>();
  private changed: string[] = [];

  constructor(private readonly database: Database) {}

  get lastKnown(): string[] {
    return [...this.ids];
  }

  /** The few that this process changed last, where a new order most likely is. */
  get busiest(): string[] {
    return this.changed.filter((saleId) => this.ids.has(saleId));
  }

  has(saleId: string): boolean {
    return this.ids.has(saleId);
  }

  note(saleId: string, isChanged: boolean): void {
    this.ids.add(saleId);
    if (isChanged && this.changed[0] !== saleId) {
      this.changed = [saleId, ...this.changed.filter((other) => other !== saleId)].slice(0, BUSIEST);
    }
  }

  /** Includes closed sales whose keys may still be there. */
  async list(): Promise<LedgerRow[]> {
    const ledgers = await ledgersInRedis(this.database);
    this.ids = new Set(ledgers.filter(({ state }) => state === 'open').map(({ saleId }) => saleId));
    return ledgers;
  }
}
