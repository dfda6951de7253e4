import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { DatabaseMonitor } from '../../database/database-monitor.js';
import { Database } from '../../database/database.js';
import { OpenSales } from '../../ledger/open-sales.js';
import { PurchaseReplies } from '../../orders/purchase/purchase-replies.js';
import { type Asker, JoinRequests } from '../../room/join-requests.js';
import { Log } from '../../runtime/log.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Demand, type RequestResult } from './demand.js';
import { storeDemand } from './stored-demand.js';

/** Counts this process's requests for open sales in memory, until a job stores them. They outlast an outage of MySQL. */
@Injectable()
export class DemandCounts implements OnApplicationShutdown {
  private readonly counting = new Map<string, Demand>();
  private readonly unstored = new Map<string, Demand>();

  constructor(
    private readonly database: Database,
    private readonly monitor: DatabaseMonitor,
    private readonly openSales: OpenSales,
    private readonly log: Log,
    purchases: PurchaseReplies,
    joins: JoinRequests,
  ) {
    purchases.on('answered', (saleId, result, _elapsedMs, asker) => this.count(saleId, result, asker));
    joins.on('answered', (saleId, result, asker) => this.count(saleId, result, asker));
  }

  async store(): Promise<void> {
    for (const saleId of new Set([...this.unstored.keys(), ...this.counting.keys()])) {
      if (!this.monitor.isUp) return;
      try {
        await this.storeSale(saleId);
      } catch (error) {
        this.log.fault('storing the demand', error, { saleId });
        // Each further sale would wait as long, and hold up a shutdown.
        if (error instanceof Unavailable) return;
      }
    }
  }

  onApplicationShutdown(): Promise<void> {
    return this.store();
  }

  private count(saleId: string, result: RequestResult, asker: Asker): void {
    let demand = this.counting.get(saleId);
    if (!demand) {
      if (!this.openSales.has(saleId)) return;
      this.counting.set(saleId, (demand = new Demand()));
    }
    demand.count(result, asker);
  }

  /** What failed the last time goes first. */
  private async storeSale(saleId: string): Promise<void> {
    await this.storeUnstored(saleId);
    const demand = this.counting.get(saleId);
    if (!demand) return;
    this.counting.delete(saleId);
    this.unstored.set(saleId, demand);
    await this.storeUnstored(saleId);
  }

  private async storeUnstored(saleId: string): Promise<void> {
    const demand = this.unstored.get(saleId);
    if (demand) await this.database.transaction((sql) => storeDemand(sql, saleId, demand));
    this.unstored.delete(saleId);
  }
}
