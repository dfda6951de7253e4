import { Injectable } from '@nestjs/common';
import { Bans } from '../../bans/bans.js';
import type { SaleRecord } from '../../ledger/records/records.js';
import { Regions } from '../../regions/regions.js';
import type { Location, Objection } from './purchase.js';

/** The checks on a buyer that each process makes from its own memory. */
@Injectable()
export class Screening {
  constructor(
    private readonly bans: Bans,
    private readonly regions: Regions,
  ) {}

  objectionTo(buyerId: string, { regionIds }: SaleRecord, location?: Location): Objection | undefined {
    if (this.bans.has(buyerId)) return 'banned';
    if (regionIds.length === 0 || (location && this.regions.containsAny(regionIds, location))) return undefined;
    return 'outside_region';
  }
}
