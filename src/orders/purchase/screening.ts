import { Injectable } from '@nestjs/common';
import { Bans } from '../../bans/bans.js';
import type { SaleRecord } from '../../ledger/records/records.js';
import { People } from '../../people/people.js';
import { Regions } from '../../regions/regions.js';
import { Passes } from '../../room/passes.js';
import type { Eligibility, Purchase, Refusal } from './purchase.js';

type Buyer = Pick<Purchase, 'saleId' | 'buyerId' | 'claims' | 'code' | 'pass' | 'location' | 'byShop' | 'isSimulated'>;

/** The checks on a buyer that each process makes from its own memory. */
@Injectable()
export class Screening {
  constructor(
    private readonly bans: Bans,
    private readonly regions: Regions,
    private readonly passes: Passes,
    private readonly people: People,
  ) {}

  eligibilityOf(buyer: Buyer, sale: SaleRecord): Eligibility {
    const { fromMs, lackingClaim, person } = this.people.verdictOf(buyer.saleId, sale, buyer);
    if (this.bans.has(buyer.buyerId)) return { objection: 'banned', fromMs: sale.startsAt };
    if (fromMs === undefined) return { objection: 'not_eligible', fromMs: sale.startsAt, lackingClaim };
    if (sale.room && !buyer.byShop && !this.hasPass(buyer, sale)) return { objection: 'pass_required', fromMs };
    const { regionIds } = sale;
    const isInside = regionIds.length === 0 || (buyer.location && this.regions.containsAny(regionIds, buyer.location));
    return { objection: isInside ? undefined : 'outside_region', fromMs, person };
  }

  /** Each refusal passes here, since a script neither knows which claim is lacking nor counts wrong codes. */
  concluded(refusal: Refusal, buyer: Buyer, { lackingClaim }: Eligibility): Refusal {
    if (refusal.kind === 'code_used') this.people.countUsedCode(buyer);
    return lackingClaim && refusal.kind === 'not_eligible' ? { kind: 'lacking_claim', claim: lackingClaim } : refusal;
  }

  private hasPass({ saleId, buyerId, pass }: Buyer, sale: SaleRecord): boolean {
    return this.passes.isGood(pass, { saleId, saleCreatedAt: sale.createdAt, buyerId });
  }
}
