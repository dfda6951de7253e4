import { Injectable } from '@nestjs/common';
import { Problem } from '../http/problems/problem.js';
import { splitRecords } from '../ledger/records/changes.js';
import { Ledger } from '../ledger/ledger.js';
import { ITEM, SALE, STOCK } from '../ledger/records/records.js';
import { Verifier } from '../ledger/recovery/verifier.js';
import { saleScript } from '../ledger/sale-script.js';
import { Slots } from '../runtime/slots.js';
import { joinItems, type SaleState } from './sale-state.js';
import { statusOf } from './sale-status.js';
import { StoredSales } from './stored-sales.js';

const READ = saleScript(import.meta.url, 'read-sale');

export const NO_SALE = Problem.notFound('sale');

/** Reads a sale as it is now, from Redis while it is open and from MySQL afterwards. */
@Injectable()
export class Sales {
  /** Anyone can ask for closed sales, and must not take the pool from other work. */
  private readonly lookUps = new Slots(2);

  constructor(
    private readonly ledger: Ledger,
    private readonly verifier: Verifier,
    private readonly stored: StoredSales,
  ) {}

  /** With an `earlier` reading, item texts that have not changed are not sent again. */
  async find(id: string, earlier?: SaleState): Promise<SaleState | undefined> {
    const reading = await this.ledger.run(id, READ, [earlier?.reading?.epoch ?? '', earlier?.sale.version ?? '']);
    if (!reading) return this.closed(id);
    const [definition = '', stock, texts] = reading.values;
    const sale = SALE.decode(definition);
    const items = joinItems(
      texts ? splitRecords(texts).map((record) => ITEM.decode(record)) : (earlier?.items ?? []),
      splitRecords(stock).map((record) => STOCK.decode(record)),
    );
    return {
      id,
      sale,
      status: statusOf(sale, reading.nowMs),
      nowMs: reading.nowMs,
      items,
      reading: { ...reading, values: [] },
    };
  }

  async get(id: string): Promise<SaleState> {
    const state = await this.find(id);
    if (!state) throw NO_SALE;
    return state;
  }

  /** For a sale that the ledger did not find open. One that is open now was created since, and does not count. */
  async closed(id: string): Promise<SaleState | undefined> {
    // A made-up id ends here, in a query that it shares with all others.
    if ((await this.verifier.storedState(id)) === 'deleted') return undefined;
    const state = await this.lookUps.run(() => this.stored.one(id));
    return state?.status === 'closed' ? state : undefined;
  }
}
