import { Injectable } from '@nestjs/common';
import { WrongCodes } from '../../abuse/wrong-codes.js';
import { Bans } from '../../bans/bans.js';
import type { SaleRecord } from '../../ledger/records/records.js';
import { Regions } from '../../regions/regions.js';
import { Passes } from '../../room/passes.js';
import { accessFromMs } from '../../sales/access.js';
import type { Purchase, Eligibility } from './purchase.js';

type Buyer = Pick<Purchase, 'saleId' | 'buyerId' | 'claims' | 'code' | 'pass' | 'location' | 'byShop'>;

/** The checks on a buyer that each process makes from its own memory. */
@Injectable()
export class Screening {
  constructor(
    private readonly bans: Bans,
    private readonly regions: Regions,
    private readonly passes: Passes,
    private readonly wrongCodes: WrongCodes,
  ) {}

  eligibilityOf(buyer: Buyer, sale: SaleRecord): Eligibility {
    const fromMs = buyer.byShop ? sale.startsAt : accessFromMs(sale, buyer, this.wrongCodes);
    if (this.bans.has(buyer.buyerId)) return { objection: 'banned', fromMs: sale.startsAt };
    if (fromMs === undefined) return { objection: 'not_eligible', fromMs: sale.startsAt };
    if (sale.room && !buyer.byShop && !this.hasPass(buyer, sale)) return { objection: 'pass_required', fromMs };
    const { regionIds } = sale;
    const isInside = regionIds.length === 0 || (buyer.location && this.regions.containsAny(regionIds, buyer.location));
    return { objection: isInside ? undefined : 'outside_region', fromMs };
  }

  private hasPass({ saleId, buyerId, pass }: Buyer, sale: SaleRecord): boolean {
    return this.passes.isGood(pass, { saleId, saleCreatedAt: sale.createdAt, buyerId });
  }
}
