import { type DynamicModule, Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { DataSource } from 'typeorm';
import { WrongCodes } from './abuse/wrong-codes.js';
import { AdminTokens } from './auth/admin-tokens.js';
import { BuyerTokens } from './auth/buyer-tokens.js';
import { Callers } from './auth/callers.js';
import { BansModule } from './bans/bans.module.js';
import { Settings } from './config/settings.js';
import type { Connections } from './connections.js';
import { DashboardModule } from './dashboard/dashboard.module.js';
import { DatabaseMonitor } from './database/database-monitor.js';
import { Database } from './database/database.js';
import { DemoModule } from './demo/demo.module.js';
import { ENTITIES } from './entities.js';
import { ErasureModule } from './erasure/erasure.module.js';
import { EventsModule } from './events/events.module.js';
import { ExpiryModule } from './expiry/expiry.module.js';
import { HealthModule } from './health/health.module.js';
import { CallerCheck } from './http/caller.js';
import { LoadShedder } from './http/crowd/load-shedder.js';
import { ProblemFilter } from './http/problems/problem-filter.js';
import { Ids } from './ids/ids.js';
import { InboxModule } from './inbox/inbox.module.js';
import { Jobs } from './jobs.js';
import { LedgerModule } from './ledger/ledger.module.js';
import { LineModule } from './line/line.module.js';
import { KeysModule } from './auth/admin-keys/keys.module.js';
import { MetricsModule } from './metrics/metrics.module.js';
import { OpenApiModule } from './openapi/openapi.module.js';
import { OrdersModule } from './orders/orders.module.js';
import { PaymentsModule } from './payments/payments.module.js';
import { Queues } from './redis/queues.js';
import { RedisClock } from './redis/redis-clock.js';
import { RedisConnection } from './redis/redis-connection.js';
import { RegionsModule } from './regions/regions.module.js';
import { RehearsalModule } from './rehearsal/rehearsal.module.js';
import { ReportsModule } from './reports/reports.module.js';
import { RoomModule } from './room/room.module.js';
import { Log } from './runtime/log.js';
import { SalesModule } from './sales/sales.module.js';

@Module({})
class SharedModule {}

@Module({})
class AppModule {}

/** What every module may inject without importing it. */
function sharedModule(settings: Settings, log: Log, { redis, database }: Connections): DynamicModule {
  const providers = [
    { provide: Settings, useValue: settings },
    { provide: Log, useValue: log },
    { provide: RedisConnection, useValue: redis },
    { provide: Database, useValue: database },
    { provide: DataSource, useValue: database.dataSource },
    RedisClock,
    Ids,
    Queues,
    DatabaseMonitor,
    ProblemFilter,
    LoadShedder,
    AdminTokens,
    BuyerTokens,
    WrongCodes,
    { provide: CallerCheck, useClass: Callers },
  ];
  const repositories = TypeOrmModule.forFeature(ENTITIES);
  return {
    module: SharedModule,
    global: true,
    imports: [repositories],
    providers,
    exports: [...providers, repositories],
  };
}

export function appModule(settings: Settings, log: Log, connections: Connections): DynamicModule {
  return {
    module: AppModule,
    providers: [Jobs],
    imports: [
      sharedModule(settings, log, connections),
      LedgerModule,
      KeysModule,
      BansModule,
      RegionsModule,
      SalesModule,
      RoomModule,
      OrdersModule,
      LineModule,
      ExpiryModule,
      PaymentsModule,
      EventsModule,
      HealthModule,
      InboxModule,
      MetricsModule,
      ReportsModule,
      RehearsalModule,
      ErasureModule,
      OpenApiModule,
      DashboardModule,
      ...(settings.mode.demo ? [DemoModule] : []),
    ],
  };
}
