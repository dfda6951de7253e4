import { Module } from '@nestjs/common';
import { EventsModule } from '../events/events.module.js';
import { ExpiryModule } from '../expiry/expiry.module.js';
import { HealthModule } from '../health/health.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { RoomModule } from '../room/room.module.js';
import { DeploymentMetrics } from './deployment-metrics.js';
import { MetricsController } from './metrics.controller.js';
import { ProcessMetrics } from './process-metrics.js';
import { Vitals } from './vitals.js';

@Module({
  imports: [OrdersModule, ExpiryModule, EventsModule, PaymentsModule, RoomModule, HealthModule],
  controllers: [MetricsController],
  providers: [Vitals, DeploymentMetrics, ProcessMetrics],
  exports: [Vitals],
})
export class MetricsModule {}
