import { Module } from '@nestjs/common';
import { AdminRegionsController, RegionsController } from './regions.controller.js';
import { RegionUse } from './region-use.js';
import { Regions } from './regions.js';

@Module({
  controllers: [RegionsController, AdminRegionsController],
  providers: [Regions, RegionUse],
  exports: [Regions, RegionUse],
})
export class RegionsModule {}
