import { Cluster, Redis, type RedisOptions } from 'ioredis';
import type { RedisTarget } from '../config/redis-target.js';
import { RedisTls } from './redis-tls.js';

export type RedisClient = Redis | Cluster;

const CONNECT_TIMEOUT_MS = 2000;
// A frozen server keeps its socket open. Dropping it frees the commands that wait on it.
const SILENCE_TIMEOUT_MS = 4000;

const retryDelayMs = (attempt: number): number => Math.min(attempt * 50, 500);

/**
 * A client that is not connected yet. By default a command fails at once while Redis is away, and is never kept for later.
 * `patient` clients are for BullMQ's workers, which block on Redis and wait for it to come back.
 */
export function createRedis(target: RedisTarget, { patient = false } = {}): RedisClient {
  const options: RedisOptions = {
    username: target.username,
    password: target.password,
    tls: target.tls ? {} : undefined,
    protocol: 2,
    connectTimeout: CONNECT_TIMEOUT_MS,
    // The check needs INFO, which some hosted servers hide.
    enableReadyCheck: false,
    reconnectOnError: (error) => error.message.startsWith('READONLY'),
    ...(patient
      ? { maxRetriesPerRequest: null }
      : { maxRetriesPerRequest: 0, autoResendUnfulfilledCommands: false, socketTimeout: SILENCE_TIMEOUT_MS }),
  };
  const shared = { lazyConnect: true, enableOfflineQueue: patient };

  switch (target.kind) {
    case 'single': {
      const tls = target.tls ? new RedisTls([target.node]).optionsFor(target.node.host) : undefined;
      return new Redis({ ...options, ...shared, ...target.node, tls, db: target.db, retryStrategy: retryDelayMs });
    }
    case 'sentinel':
      return new Redis({
        ...options,
        ...shared,
        db: target.db,
        name: target.masterName,
        sentinels: target.sentinels.map((sentinel) => ({ ...sentinel })),
        sentinelPassword: target.sentinelPassword,
        ...(target.tls && new RedisTls(target.sentinels).sentinelOptions),
        sentinelCommandTimeout: CONNECT_TIMEOUT_MS,
        failoverDetector: true,
        retryStrategy: retryDelayMs,
        sentinelRetryStrategy: retryDelayMs,
        // By default a lost subscription is renewed after a minute, and a failover in that time goes unheard.
        sentinelReconnectStrategy: retryDelayMs,
      });
    case 'cluster': {
      const tls = target.tls ? new RedisTls(target.nodes) : undefined;
      const cluster = new Cluster(tls?.clusterSeeds ?? target.nodes, {
        ...shared,
        ...tls?.clusterOptions,
        redisOptions: options,
        clusterRetryStrategy: retryDelayMs,
        slotsRefreshInterval: 2000,
        maxRedirections: 4,
      });
      return namingCauses(cluster);
    }
  }
}

/** A Cluster asks for its slots on a copy of a node's connection, and drops that copy's error, such as a certificate's fault. */
function namingCauses(cluster: Cluster): Cluster {
  let cause: Error | undefined;
  cluster.on('+node', (node: Redis) => {
    const duplicate = node.duplicate.bind(node);
    node.duplicate = ((options?: RedisOptions) =>
      duplicate(options).on('error', (error: Error) => (cause = error))) as Redis['duplicate'];
  });
  cluster.on('refresh', () => (cause = undefined));
  return cluster.on('error', (error: Error & { lastNodeError?: Error }) => {
    if (error.lastNodeError)
      error.message = `no node of the Cluster answers: ${(cause ?? error.lastNodeError).message}`;
  });
}
