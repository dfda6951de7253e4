import { Module } from '@nestjs/common';
import { AdminRegionsController } from './admin-regions.controller.js';
import { RegionsController } from './regions.controller.js';
import { Regions } from './regions.js';

@Module({ controllers: [RegionsController, AdminRegionsController], providers: [Regions], exports: [Regions] })
export class RegionsModule {}
