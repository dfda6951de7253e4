import { Injectable } from '@nestjs/common';
import { Unavailable } from '../../runtime/unavailable.js';
import { Acknowledgement } from '../acknowledgement.js';
import { Gate } from './gate.js';
import type { Lease } from './lease.js';
import { PurchaseBatches } from './purchase-batches.js';
import type { Purchase, PurchaseOutcome } from './purchase.js';
import { refusalUnder } from './refusals-from-memory.js';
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
    if (lease) return this.buyUnder(lease, purchase, 'running');
    return this.gate
      .renew(purchase.saleId)
      .then((fresh) => this.buyUnder(fresh, purchase, isOver(fresh) ? 'over' : 'running'));
  }

  /** A `newer` lease is running, and was asked for after the request came. */
  private buyUnder(
    lease: Lease,
    purchase: Purchase,
    age: 'over' | 'running' | 'newer',
  ): PurchaseOutcome | Promise<PurchaseOutcome> {
    const { definition } = lease;
    // The sale may have been created since, and its rules are not known.
    if (!definition) return age === 'over' ? this.buyIfCreated(purchase) : { kind: 'no_sale' };
    const standing = this.screening.standingOf(purchase, definition.sale);
    const refusal = age !== 'over' && refusalUnder(lease, definition, purchase, standing, age === 'newer');
    if (refusal === 'ask_again') {
      return this.gate
        .renewSoon(purchase.saleId)
        .then((fresh) => this.buyUnder(fresh, purchase, isOver(fresh) ? 'over' : 'newer'));
    }
    if (refusal) return refusal;
    if (!this.acknowledgement.isPossible) throw MYSQL_DOWN;
    return this.batches.reserve(
      purchase,
      standing.objection,
      standing.fromMs > definition.sale.startsAt ? standing.fromMs : undefined,
    );
  }

  private async buyIfCreated(purchase: Purchase): Promise<PurchaseOutcome> {
    const fresh = await this.gate.renewSoon(purchase.saleId);
    return this.buyUnder(fresh, purchase, fresh.definition && isOver(fresh) ? 'over' : 'newer');
  }
}

/** A closed sale stays closed however late its lease came. */
function isOver({ status, definition, untilMs }: Lease): boolean {
  return performance.now() >= untilMs && !(status === 'closed' && definition);
}
