import { Injectable } from '@nestjs/common';
import { Bans } from '../../bans/bans.js';
import type { SaleRecord } from '../../ledger/records/records.js';
import { Regions } from '../../regions/regions.js';
import { accessFromMs } from '../../sales/access.js';
import type { Purchase, Standing } from './purchase.js';

/** The checks on a buyer that each process makes from its own memory. */
@Injectable()
export class Screening {
  constructor(
    private readonly bans: Bans,
    private readonly regions: Regions,
  ) {}

  standingOf(buyer: Pick<Purchase, 'buyerId' | 'claims' | 'code' | 'location' | 'byShop'>, sale: SaleRecord): Standing {
    const fromMs = buyer.byShop ? sale.startsAt : accessFromMs(sale, buyer);
    if (this.bans.has(buyer.buyerId)) return { objection: 'banned', fromMs: sale.startsAt };
    if (fromMs === undefined) return { objection: 'not_eligible', fromMs: sale.startsAt };
    const { regionIds } = sale;
    const isInside = regionIds.length === 0 || (buyer.location && this.regions.containsAny(regionIds, buyer.location));
    return { objection: isInside ? undefined : 'outside_region', fromMs };
  }
}
