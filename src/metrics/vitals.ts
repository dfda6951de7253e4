import { Injectable } from '@nestjs/common';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Pulse } from '../expiry/pulse.js';
import { Readiness } from '../health/readiness.js';
import { Ledger } from '../ledger/ledger.js';
import { OpenSales } from '../ledger/open-sales.js';
import { saleScript } from '../ledger/sale-script.js';
import { FreshCache } from '../runtime/fresh-cache.js';
import { Log } from '../runtime/log.js';
import { within } from '../runtime/within.js';

const MAX_AGE_MS = 500;
const MYSQL_PATIENCE_MS = 1000;

const LAG = saleScript(import.meta.url, 'lag');

/** A figure that cannot be read, because its server is down, keeps its last value. */
export interface VitalSigns {
  isRedisUp: boolean;
  isMysqlUp: boolean;
  openSales: number;
  /** Changes that MySQL does not have yet, in all sales and in the one with the most. */
  backlog: number;
  largestBacklog: number;
  /** Changes that MySQL has rejected. */
  parked: number;
  /** How long the most overdue unpaid order has waited to expire. */
  overdueMs: number;
}

type Lag = Pick<VitalSigns, 'backlog' | 'largestBacklog' | 'overdueMs'>;

const NO_LAG: Lag = { backlog: 0, largestBacklog: 0, overdueMs: 0 };

/** The state of the whole deployment as this process sees it. Any number of watchers share one reading. */
@Injectable()
export class Vitals {
  private readonly readings = new FreshCache<VitalSigns>(MAX_AGE_MS, 1);

  constructor(
    private readonly readiness: Readiness,
    private readonly monitor: DatabaseMonitor,
    private readonly openSales: OpenSales,
    private readonly ledger: Ledger,
    private readonly pulse: Pulse,
    private readonly log: Log,
  ) {}

  async read(): Promise<VitalSigns> {
    return this.readings.get('', async (last) => {
      const [isRedisUp, parked] = await Promise.all([this.readiness.isRedisUp(), this.unlessDown(this.parked())]);
      const saleIds = this.openSales.lastKnown;
      const lag = isRedisUp ? await this.unlessDown(this.lagOf(saleIds)) : undefined;
      return {
        ...(last ?? NO_LAG),
        ...lag,
        isRedisUp,
        isMysqlUp: this.monitor.isUp,
        openSales: saleIds.length,
        parked: parked ?? last?.parked ?? 0,
      };
    });
  }

  private async parked(): Promise<number | undefined> {
    if (!this.monitor.isUp) return undefined;
    const ledgers = await within(MYSQL_PATIENCE_MS, 'listing the sales', this.openSales.list());
    return ledgers.reduce((sum, { parked }) => sum + parked, 0);
  }

  private async lagOf(saleIds: string[]): Promise<Lag> {
    const lag = { ...NO_LAG };
    for (const answer of await Promise.all(saleIds.map((saleId) => this.ledger.runIfVerified(saleId, LAG, [])))) {
      if (typeof answer === 'string') continue;
      const backlog = answer.seq - answer.flushedSeq;
      lag.backlog += backlog;
      lag.largestBacklog = Math.max(lag.largestBacklog, backlog);
      lag.overdueMs = Math.max(lag.overdueMs, Number(answer.values[0]) - this.pulse.expiryBehindMs);
    }
    return lag;
  }

  private unlessDown<T>(reading: Promise<T>): Promise<T | undefined> {
    return reading.catch((error: unknown) => {
      this.log.fault('reading the health', error);
      return undefined;
    });
  }
}
