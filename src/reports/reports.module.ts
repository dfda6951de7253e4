import { Module } from '@nestjs/common';
import { ExpiryModule } from '../expiry/expiry.module.js';
import { HealthModule } from '../health/health.module.js';
import { LedgerModule } from '../ledger/ledger.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { ExportsController } from './exports/exports.controller.js';
import { Exports } from './exports/exports.js';
import { ImportController } from './imports/import.controller.js';
import { ItemImport } from './imports/item-import.js';
import { LiveController } from './live/live.controller.js';
import { RefusalCounts } from './live/refusal-counts.js';
import { SaleActivity } from './live/sale-activity.js';
import { Vitals } from './live/vitals.js';
import { DeploymentMetrics } from './metrics/deployment-metrics.js';
import { MetricsController } from './metrics/metrics.controller.js';
import { ProcessMetrics } from './metrics/process-metrics.js';
import { TrendsController } from './trends/trends.controller.js';
import { Trends } from './trends/trends.js';

@Module({
  imports: [LedgerModule, SalesModule, OrdersModule, ExpiryModule, HealthModule],
  controllers: [LiveController, TrendsController, ExportsController, ImportController, MetricsController],
  providers: [Vitals, RefusalCounts, SaleActivity, Trends, Exports, ItemImport, DeploymentMetrics, ProcessMetrics],
})
export class ReportsModule {}
