import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { DatabaseMonitor } from '../database/database-monitor.js';
import { Ledger } from '../ledger/ledger.js';
import type { Answer } from '../ledger/sale-store.js';

/** When a buyer's change may be answered, as `ORDER_ACK` says. */
@Injectable()
export class Acknowledgement {
  readonly needsMysql: boolean;

  constructor(
    private readonly ledger: Ledger,
    private readonly monitor: DatabaseMonitor,
    settings: Settings,
  ) {
    this.needsMysql = settings.orderAck === 'mysql';
  }

  /** If not, a purchase would only hold units for a buyer who is told 503. */
  get isPossible(): boolean {
    return !this.needsMysql || this.monitor.isUp;
  }

  async due(answer: Answer): Promise<void> {
    if (this.needsMysql) await this.ledger.untilStored(answer);
  }
}
