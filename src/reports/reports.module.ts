import { Module } from '@nestjs/common';
import { HealthModule } from '../health/health.module.js';
import { MetricsModule } from '../metrics/metrics.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { RoomModule } from '../room/room.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { ExportsController } from './exports/exports.controller.js';
import { Exports } from './exports/exports.js';
import { ReportsController } from './reports.controller.js';
import { RefusalCounts } from './live/refusal-counts.js';
import { SaleActivity } from './live/sale-activity.js';
import { DemandCounts } from './summary/demand-counts.js';
import { Summaries } from './summary/summaries.js';
import { SummaryController } from './summary/summary.controller.js';
import { SaleTotals } from './totals/sale-totals.js';
import { Trends } from './trends/trends.js';

@Module({
  imports: [SalesModule, RoomModule, OrdersModule, MetricsModule, HealthModule],
  controllers: [ReportsController, SummaryController, ExportsController],
  providers: [RefusalCounts, SaleActivity, SaleTotals, DemandCounts, Summaries, Trends, Exports],
})
export class ReportsModule {}
