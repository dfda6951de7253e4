import { Injectable } from '@nestjs/common';
import { Unavailable } from '../../runtime/unavailable.js';
import { Acknowledgement } from '../acknowledgement.js';
import { Gate } from './gate.js';
import { type Lease, refusalUnder } from './lease.js';
import { PurchaseBatches } from './purchase-batches.js';
import type { Purchase, PurchaseOutcome } from './purchase.js';
import { Screening } from './screening.js';

const MYSQL_DOWN = new Unavailable('MySQL is down, and ORDER_ACK needs it');

@Injectable()
export class Purchases {
  constructor(
    private readonly gate: Gate,
    private readonly screening: Screening,
    private readonly batches: PurchaseBatches,
    private readonly acknowledgement: Acknowledgement,
  ) {}

  /** A refusal that the gate can give comes at once, without a promise. */
  buy(purchase: Purchase): PurchaseOutcome | Promise<PurchaseOutcome> {
    const lease = this.gate.current(purchase.saleId);
    if (lease) return this.buyUnder(lease, true, purchase);
    return this.gate
      .renew(purchase.saleId)
      .then((fresh) => this.buyUnder(fresh, isFinal(fresh) || performance.now() < fresh.untilMs, purchase));
  }

  private buyUnder(lease: Lease, isRunning: boolean, purchase: Purchase): PurchaseOutcome | Promise<PurchaseOutcome> {
    const sale = lease.definition?.sale;
    const objection = sale && this.screening.objectionTo(purchase.buyerId, sale, purchase.location);
    const refusal = isRunning ? refusalUnder(lease, purchase, objection) : undefined;
    if (refusal) return refusal;
    if (!this.acknowledgement.isPossible) throw MYSQL_DOWN;
    return this.batches.reserve(purchase, objection);
  }
}

/** A closed sale stays closed however late its lease came. One that was missing may have been created since. */
function isFinal({ status, definition }: Lease): boolean {
  return status === 'closed' && definition !== undefined;
}
