import { Module } from '@nestjs/common';
import { HealthModule } from '../health/health.module.js';
import { LedgerModule } from '../ledger/ledger.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { LiveController } from './live/live.controller.js';
import { RefusalCounts } from './live/refusal-counts.js';
import { SaleActivity } from './live/sale-activity.js';
import { Vitals } from './live/vitals.js';
import { TrendsController } from './trends/trends.controller.js';
import { Trends } from './trends/trends.js';

@Module({
  imports: [LedgerModule, OrdersModule, HealthModule],
  controllers: [LiveController, TrendsController],
  providers: [Vitals, RefusalCounts, SaleActivity, Trends],
})
export class ReportsModule {}
