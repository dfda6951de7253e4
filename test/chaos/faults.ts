import assert from 'node:assert/strict';
import { copyFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Instance } from '../support/instance.js';
import type { OwnServer } from '../support/own-server.js';
import { until } from '../support/until.js';
import type { ClusterSet } from '../topology/cluster-set.js';
import type { HostedMysql } from '../topology/hosted-mysql.js';
import type { HostedRedis } from '../topology/hosted-redis.js';
import type { RedisNode } from '../topology/redis-node.js';
import type { SentinelSet } from '../topology/sentinel-set.js';
import type { Dice } from './dice.js';
import { flood } from './flood.js';
import { ACK_SETTINGS, type Stage } from './stage.js';
import { PAYMENT_WINDOW_MS } from './workload.js';

const PATIENCE_MS = 60_000;

export interface Scene<Redis, Mysql> {
  stage: Stage;
  redis: Redis;
  mysql: Mysql;
  saleIds: string[];
  dice: Dice;
}

export interface Fault<Redis, Mysql = OwnServer> {
  name: string;
  /** Redis ends up without writes that it has acknowledged. */
  takesRedisData?: true;
  hasTwoPrimaries?: true;
  /** The crowd goes through nginx, and every request must reach an instance and be answered by it. */
  isBehindNginx?: true;
  /** Waits for what the fault needs, before the crowd comes. */
  prepare?(scene: Scene<Redis, Mysql>): Promise<unknown>;
  /**
   * Strikes while the crowd shops. Gives the moment from which the service is expected to recover: that of the fault
   * where it must cope alone, or that at which a stopped server is started again.
   */
  strike(scene: Scene<Redis, Mysql>): Promise<number>;
  /** Readies the servers for the next fault, once the service has recovered without it. */
  mend?(scene: Scene<Redis, Mysql>): Promise<unknown>;
}

export const SINGLE_FAULTS: Fault<RedisNode>[] = [
  {
    name: 'kill-api',
    prepare: untilApisAreUp,
    async strike({ stage, dice }) {
      await Promise.all(ACK_SETTINGS.map((ack) => stage.restart(dice.pick(stage.apis[ack]), 'SIGKILL')));
      return Date.now();
    },
  },
  {
    name: 'restart-all',
    prepare: untilApisAreUp,
    // As when the only instance restarts, but with workers that go on and could expire the payers' orders.
    async strike({ stage, dice }) {
      const [apis, signal] = [Object.values(stage.apis).flat(), dice.pick<NodeJS.Signals>(['SIGTERM', 'SIGKILL'])];
      await Promise.all(apis.map((instance) => instance.stop(signal)));
      await outlastDeadlines(dice);
      const startedAtMs = Date.now();
      await Promise.all(apis.map((instance) => stage.restart(instance, signal)));
      return startedAtMs;
    },
  },
  {
    name: 'flood',
    prepare: untilApisAreUp,
    async strike({ stage }) {
      await flood(
        stage.shop,
        Object.values(stage.apis)
          .flat()
          .map(({ url }) => url),
      );
      return Date.now();
    },
  },
  {
    name: 'flood-nginx',
    isBehindNginx: true,
    prepare: untilApisAreUp,
    async strike({ stage }) {
      await flood(stage.shop, await Promise.all(ACK_SETTINGS.map((ack) => stage.frontOf(ack))));
      return Date.now();
    },
  },
  {
    name: 'kill-worker',
    prepare: ({ stage }) => stage.untilUp(stage.workers),
    // In the middle of a flush, if a worker is the first to reach the locked table.
    async strike({ stage, dice }) {
      const unlock = await stage.lockTable('event_batches');
      const fallback = dice.pick(stage.workers);
      try {
        const flushing = await until(() => stage.waitingAt('INSERT%').then(nonEmpty), PATIENCE_MS);
        await stage.restart(flushing.find((instance) => stage.workers.includes(instance)) ?? fallback, 'SIGKILL');
      } finally {
        await unlock();
      }
      return Date.now();
    },
  },
  {
    name: 'kill-redis',
    async strike({ redis, dice }) {
      await redis.kill();
      await sleep(dice.between(0, 1000));
      const startedAtMs = Date.now();
      await redis.start();
      return startedAtMs;
    },
  },
  {
    name: 'kill-mysql',
    async strike({ mysql }) {
      await mysql.kill();
      const startedAtMs = Date.now();
      await mysql.start();
      return startedAtMs;
    },
  },
  {
    name: 'freeze-redis',
    async strike({ redis, dice }) {
      redis.signal('SIGSTOP');
      // On either side of the time after which the service drops a silent connection.
      await sleep(dice.between(1600, 4800));
      redis.signal('SIGCONT');
      return Date.now();
    },
  },
  {
    name: 'freeze-mysql',
    async strike({ mysql, dice }) {
      mysql.signal('SIGSTOP');
      // On either side of the time after which the service gives up on a commit.
      await sleep(dice.between(PAYMENT_WINDOW_MS, 4500));
      mysql.signal('SIGCONT');
      return Date.now();
    },
  },
  {
    name: 'read-only-mysql',
    async strike({ stage, dice }) {
      // The instances' logins have no right to pass it.
      await stage.shop.sql('SET GLOBAL read_only = 1');
      await outlastDeadlines(dice);
      await stage.shop.sql('SET GLOBAL read_only = 0');
      return Date.now();
    },
  },
  {
    name: 'flushall',
    takesRedisData: true,
    async strike({ redis, dice }) {
      // A second wipe can fall into the rebuild that the first has started.
      if (dice.chance(0.5)) await redis.call('FLUSHALL').then(() => sleep(dice.between(0, 400)));
      await redis.call('FLUSHALL');
      return Date.now();
    },
  },
  {
    name: 'old-snapshot',
    takesRedisData: true,
    async strike({ redis, dice }) {
      const [snapshot, copy] = [join(redis.dir, 'dump.rdb'), join(redis.dir, 'backup')];
      await redis.call('SAVE');
      copyFileSync(snapshot, copy);
      await sleep(dice.between(100, 1200));
      await redis.kill();
      renameSync(copy, snapshot);
      const startedAtMs = Date.now();
      await redis.start(['--appendonly', 'no']);
      return startedAtMs;
    },
    async mend({ redis }) {
      await redis.call('CONFIG', 'SET', 'appendonly', 'yes');
      await until(async () => {
        const { aof_rewrite_in_progress, aof_rewrite_scheduled } = await redis.info('persistence');
        return aof_rewrite_in_progress === '0' && aof_rewrite_scheduled === '0';
      }, PATIENCE_MS);
    },
  },
  {
    name: 'killed-rebuild',
    takesRedisData: true,
    // A rebuild reads one table after another, so table locks can stop it at a chosen point.
    async strike({ stage, redis, saleIds, dice }) {
      const untilRebuildsWaitAt = (table: string) =>
        until(async () => {
          const patterns = saleIds.map((saleId) => `SELECT%FROM ${table} %WHERE sale_id = '${saleId}' AND % > %`);
          const waiting = await Promise.all(patterns.map((pattern) => stage.waitingAt(pattern)));
          return waiting.every(nonEmpty) ? [...new Set(waiting.flat())] : null;
        }, PATIENCE_MS);

      const table = dice.pick(['orders', 'payments', 'line_entries']);
      const unlockItems = await stage.lockTable('sale_items');
      const unlock = await redis
        .call('FLUSHALL')
        .then(() => untilRebuildsWaitAt('sale_items'))
        .then(() => stage.lockTable(table))
        .finally(unlockItems);
      try {
        await Promise.all((await untilRebuildsWaitAt(table)).map((instance) => stage.restart(instance, 'SIGKILL')));
      } finally {
        await unlock();
      }
      return Date.now();
    },
  },
];

export const SENTINEL_FAULTS: Fault<SentinelSet>[] = [
  {
    name: 'lagging-replica',
    takesRedisData: true,
    async strike({ redis, dice }) {
      const { primary, replica } = await redis.untilSettled();
      await primary.cutOff('replica');
      await sleep(dice.between(100, 1200));
      await primary.kill();
      const struckAtMs = Date.now();
      await redis.untilPrimaryIs(replica);
      return struckAtMs;
    },
    mend: ({ redis }) => redis.mend(),
  },
  {
    name: 'old-primary',
    takesRedisData: true,
    hasTwoPrimaries: true,
    // A partition: half of the API instances are left with a primary that the Sentinels have given up on.
    async strike({ stage, redis, saleIds, dice }) {
      const { primary, replica } = await redis.untilSettled();
      await redis.cutOffFarSide();
      // If the replica keeps up to the last, its state is kept, and both sides go on from the same numbers.
      if (dice.chance(0.5)) await primary.cutOff('replica');
      await primary.cutOff('sentinel');
      await redis.untilPrimaryIs(replica);
      const { master_replid } = await replica.info('replication');
      const isSoldThere = async (id: string) =>
        (await replica.call('HGET', `${stage.shop.prefix}:{${id}}:meta`, 'verifiedOn')) === master_replid;
      for (const saleId of saleIds) await until(() => isSoldThere(saleId), PATIENCE_MS);
      await sleep(dice.between(500, 1500));
      // The old primary is never told: the far side must leave it of its own accord.
      await redis.rejoinFarSide();
      return Date.now();
    },
    mend: ({ redis }) => redis.mend(),
  },
];

export const CLUSTER_FAULTS: Fault<ClusterSet>[] = [
  {
    name: 'cluster-primary',
    takesRedisData: true,
    async strike({ redis, saleIds, dice }) {
      const { primary, replica } = (await redis.untilSettled())[await redis.shardOf(saleIds[0]!)]!;
      if (dice.chance(0.7)) await primary.cutOff('replica').then(() => sleep(dice.between(100, 1200)));
      await primary.kill();
      const struckAtMs = Date.now();
      await until(() => replica.isPrimary(), PATIENCE_MS);
      return struckAtMs;
    },
    mend: ({ redis }) => redis.mend(),
  },
];

export const HOSTED_FAULTS: Fault<HostedRedis, HostedMysql>[] = [
  {
    name: 'stale-failover',
    takesRedisData: true,
    hasTwoPrimaries: true,
    prepare: ({ redis }) => redis.untilInSync(),
    // No connection breaks and no server id changes. Only the sale's own history shows it.
    async strike({ redis, dice }) {
      await redis.detachReplica();
      await sleep(dice.between(100, 1200));
      redis.moveToReplica();
      return Date.now();
    },
    mend: ({ redis }) => redis.attachReplica(),
  },
  {
    name: 'cut-off-mysql',
    prepare: untilApisAreUp,
    async strike({ mysql: { farSide }, dice }) {
      if (dice.chance(0.5)) farSide.silence();
      else farSide.refuse();
      await outlastDeadlines(dice);
      farSide.reopen();
      return Date.now();
    },
  },
  {
    name: 'mysql-failover',
    async strike({ mysql, dice }) {
      // If only the address moves, the service must leave the old primary of its own accord.
      const proxies = dice.chance(0.5) ? [mysql.nearSide, mysql.farSide] : [];
      for (const proxy of proxies) proxy.refuse();
      await mysql.failOver();
      for (const proxy of proxies) proxy.reopen();
      return Date.now();
    },
  },
  {
    name: 'rolling-restart',
    isBehindNginx: true,
    prepare: untilApisAreUp,
    async strike({ stage, dice }) {
      const roll = async (instances: Instance[]) => {
        for (const instance of instances) {
          await stage.untilUp(instances);
          assert.equal((await stage.restart(instance, 'SIGTERM')).code, 0, 'An instance did not stop cleanly');
        }
      };
      await Promise.all(ACK_SETTINGS.map((ack) => roll(dice.shuffle(stage.apis[ack]))));
      return Date.now();
    },
  },
];

function untilApisAreUp({ stage }: { stage: Stage }): Promise<void> {
  return stage.untilUp(Object.values(stage.apis).flat());
}

/** Long enough for the deadlines of the payers who are turned away first to pass. */
function outlastDeadlines(dice: Dice): Promise<void> {
  return sleep(PAYMENT_WINDOW_MS + dice.between(300, 1000));
}

function nonEmpty<T>(values: T[]): T[] | null {
  return values.length > 0 ? values : null;
}
