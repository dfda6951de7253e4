import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Bans } from '../bans/bans.js';
import { Settings } from '../config/settings.js';
import { Ids } from '../ids/ids.js';
import type { Change } from '../ledger/records/changes.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { Ledger } from '../ledger/ledger.js';
import { STOCK, type StockRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import type { Answer } from '../ledger/sale-store.js';
import { Sweep } from '../ledger/sweep.js';
import { freeUnits } from '../ledger/views.js';
import { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { Sales } from '../sales/sales.js';
import { slotHasEnded } from '../sales/slots.js';

const ENTRIES_PER_SCRIPT = 100;

const FIRST = saleScript(import.meta.url, 'first-in-line');
const SERVE = saleScript(import.meta.url, 'serve-line');

const canServe = (item: StockRecord): boolean => item.waiting > 0 && freeUnits(item) > 0;

/**
 * Gives free units to those who wait, and releases a line when its sale or slot ends. Nobody else can buy such a unit,
 * so this need not happen in the step that freed it. A flush hurries it, and the sweep makes sure of it.
 */
@Injectable()
export class LineServer implements OnApplicationShutdown {
  private readonly runs = new SingleFlight<void>();
  private isStopped = false;

  constructor(
    private readonly ledger: Ledger,
    flusher: Flusher,
    private readonly sales: Sales,
    private readonly bans: Bans,
    private readonly ids: Ids,
    private readonly settings: Settings,
    private readonly log: Log,
    sweep: Sweep,
  ) {
    sweep.on('surveyed', ({ saleId, waiting }) => waiting > 0 && this.start(saleId, () => this.tend(saleId)));
    flusher.on('flushed', (saleId, changes) => this.serveChanged(saleId, changes));
  }

  onApplicationShutdown(): void {
    this.isStopped = true;
  }

  private serveChanged(saleId: string, changes: Change[]): void {
    const latest = new Map(
      changes.filter(({ tag }) => tag === STOCK.name).map(({ record }) => [STOCK.keyOf(record), record]),
    );
    for (const [sku, record] of latest) {
      if (canServe(STOCK.decode(record))) this.start(`${saleId} ${sku}`, () => this.serve(saleId, sku));
    }
  }

  private async tend(saleId: string): Promise<void> {
    const state = await this.sales.find(saleId);
    if (state?.status === 'ended' || state?.sale.line === 'off')
      return this.repeat(() => this.ledger.releaseLine(saleId));
    if (!state) return;
    const isDue = (item: StockRecord): boolean =>
      slotHasEnded(item, state.nowMs) ? item.waiting > 0 : state.status === 'live' && canServe(item);
    for (const { sku } of state.items.filter(isDue)) this.start(`${saleId} ${sku}`, () => this.serve(saleId, sku));
  }

  private serve(saleId: string, sku: string): Promise<void> {
    return this.repeat(async () => {
      const buyerIds = (await this.ledger.run(saleId, FIRST, [sku, ENTRIES_PER_SCRIPT]))?.values ?? [];
      if (buyerIds.length === 0) return undefined;
      const front = buyerIds.map((buyerId) => `${buyerId}\t${this.bans.has(buyerId) ? '' : this.ids.next()}`);
      return this.ledger.run(saleId, SERVE, [sku, this.settings.maxBacklog, front.join('\n')], 'paced');
    });
  }

  private async repeat(step: () => Promise<Answer | undefined>): Promise<void> {
    while (!this.isStopped) {
      const answer = await step();
      const [paceMs] = answer?.values ?? [];
      if (!answer || !(answer.changeCount || paceMs)) return;
      if (paceMs) await sleep(Number(paceMs));
    }
  }

  private start(key: string, work: () => Promise<void>): void {
    this.runs.run(key, work).catch((error: unknown) => this.log.fault('serving a line', error));
  }
}
