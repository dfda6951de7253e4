import { Module } from '@nestjs/common';
import { LedgerModule } from '../ledger/ledger.module.js';
import { AdminRegionsController } from './admin-regions.controller.js';
import { RegionUse } from './region-use.js';
import { RegionsController } from './regions.controller.js';
import { Regions } from './regions.js';

@Module({
  imports: [LedgerModule],
  controllers: [RegionsController, AdminRegionsController],
  providers: [Regions, RegionUse],
  exports: [Regions, RegionUse],
})
export class RegionsModule {}
