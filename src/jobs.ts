import { type Abstract, Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { ActivityLog } from './auth/admin-keys/activity-log.js';
import { KeyRing } from './auth/admin-keys/key-ring.js';
import { Bans } from './bans/bans.js';
import { Settings } from './config/settings.js';
import { ChangeSignal } from './database/change-signal.js';
import { DatabaseMonitor } from './database/database-monitor.js';
import { Database } from './database/database.js';
import { deleteOldRows } from './database/retention.js';
import { BuyerErasure } from './erasure/buyer-erasure.js';
import { WebhookJobs } from './events/webhook-jobs.js';
import { HoldStore } from './expiry/hold-store.js';
import { PaymentHolds } from './expiry/payment-holds.js';
import { Pulse } from './expiry/pulse.js';
import { Ids } from './ids/ids.js';
import { OrderMessages } from './inbox/order-messages.js';
import { SaleMessages } from './inbox/sale-messages.js';
import { Streams } from './inbox/streams.js';
import { Sweep } from './ledger/sweep.js';
import { InvitationLists } from './people/invitation-lists.js';
import { claimRedisPrefix } from './prefix-owner.js';
import { RedisClock } from './redis/redis-clock.js';
import { RedisConnection } from './redis/redis-connection.js';
import { Regions } from './regions/regions.js';
import { DemandCounts } from './reports/summary/demand-counts.js';
import { type Job, repeat } from './runtime/job.js';
import { Log } from './runtime/log.js';

type Get = <T>(type: Abstract<T>) => T;

function jobsOfEveryProcess(get: Get): Job[] {
  const signals = [get(Bans).mirror.signal, get(Regions).mirror.signal, get(InvitationLists).signal];
  const [pulse, streams] = [get(Pulse), get(Streams)];
  return [
    { name: 'checking MySQL', everyMs: 250, run: () => get(DatabaseMonitor).check() },
    { name: "reading Redis's clock", everyMs: 5000, run: () => get(RedisClock).sync() },
    { name: 'renewing the node lease', everyMs: 1000, run: () => get(Ids).renew() },
    { name: 'the pulse', everyMs: 400, run: () => pulse.beat() },
    { name: 'taking connections promptly', everyMs: 300, run: () => pulse.probePorts() },
    { name: 'looking for cut-off processes', everyMs: 500, run: () => pulse.compareInMysql() },
    // Half the shortest payment window, so that every deadline is seen before it comes.
    { name: 'the sweep', everyMs: 500, run: () => get(Sweep).sweep() },
    {
      name: 'reading bans, regions and invitations',
      everyMs: 500,
      run: () => ChangeSignal.pollAll(get(Database), signals),
    },
    { name: 'forgetting invitations', everyMs: 60_000, run: () => get(InvitationLists).forgetClosedSales() },
    // Keeps a copy at hand for an outage, also in a process that nobody has asked lately.
    { name: 'reading the admin keys', everyMs: 5000, run: () => get(KeyRing).read() },
    { name: 'writing the activity log', everyMs: 1000, run: () => get(ActivityLog).write() },
    { name: 'storing the demand', everyMs: 2000, run: () => get(DemandCounts).store() },
    { name: 'writing holds', everyMs: 500, run: () => get(PaymentHolds).writeAgain() },
    { name: 'serving inbox streams', everyMs: 100, run: () => streams.poll() },
    { name: 'keeping inbox streams alive', everyMs: 1000, run: () => streams.tick() },
  ];
}

/** Any number of workers may do these at once. */
function jobsOfWorkers(get: Get): Job[] {
  return [
    { name: 'collecting holds', everyMs: 1000, run: () => get(DatabaseMonitor).isUp && get(HoldStore).collect() },
    { name: 'looking for webhooks to send', everyMs: 200, run: () => get(WebhookJobs).addJobs() },
    { name: 'announcing starts', everyMs: 500, run: () => get(SaleMessages).announceStarts() },
    {
      name: 'filling inboxes',
      everyMs: 250,
      async run(stopping) {
        while (!stopping.aborted && (await get(OrderMessages).feed()));
      },
    },
    {
      name: 'finishing erasures',
      everyMs: 3_600_000,
      async run(stopping) {
        while (!stopping.aborted && (await get(BuyerErasure).finishOne()));
      },
    },
    // Redis may have been emptied since the boot.
    {
      name: 'claiming the Redis prefix',
      everyMs: 30_000,
      run: () => claimRedisPrefix({ redis: get(RedisConnection), database: get(Database) }, get(Settings)),
    },
    {
      name: 'deleting old rows',
      everyMs: 60_000,
      run: (stopping) => deleteOldRows(get(Database), get(RedisClock).nowMs(), stopping),
    },
  ];
}

/** As part of the root module, it starts the jobs when all else is ready, and stops them before anything else stops. */
@Injectable()
export class Jobs implements OnApplicationBootstrap, OnApplicationShutdown {
  private stops: (() => Promise<void>)[] = [];

  constructor(
    private readonly modules: ModuleRef,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    const get: Get = (type) => this.modules.get(type, { strict: false });
    const jobs = [...jobsOfEveryProcess(get), ...(this.settings.runsJobs ? jobsOfWorkers(get) : [])];
    this.stops = jobs.map((job) => repeat(job, this.log));
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.stops.map((stop) => stop()));
  }
}
