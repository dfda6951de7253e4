import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { type LedgerRow, ledgersInRedis } from './ledger-rows.js';

/** The sales that are in Redis. The last list is kept, so that their orders can be found while MySQL is down. */
@Injectable()
export class OpenSales {
  private ids = new Set<string>();

  constructor(private readonly database: Database) {}

  get lastKnown(): string[] {
    return [...this.ids];
  }

  note(saleId: string): void {
    this.ids.add(saleId);
  }

  /** Includes closed sales whose keys may still be there. */
  async list(): Promise<LedgerRow[]> {
    const ledgers = await ledgersInRedis(this.database);
    this.ids = new Set(ledgers.filter(({ state }) => state === 'open').map(({ saleId }) => saleId));
    return ledgers;
  }
}
