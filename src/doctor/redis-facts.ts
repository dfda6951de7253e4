import { Cluster, type Redis, ReplyError } from 'ioredis';
import type { RedisConnection } from '../redis/redis-connection.js';

const SETTINGS = ['appendonly', 'appendfsync', 'no-appendfsync-on-rewrite', 'maxmemory-policy'];

type Fields = Partial<Record<string, string>>;

/** What one primary says of itself. Hosted servers often hide INFO or CONFIG, which are then missing. */
export interface RedisFacts {
  info?: Fields;
  config?: Fields;
  /** By how much its clock is certainly ahead of ours. Negative if behind, and missing if TIME is refused. */
  skewMs?: number;
}

/** Every primary, by name. */
export function primariesOf({ client, target }: RedisConnection): [name: string, server: Redis][] {
  if (!(client instanceof Cluster)) return [[target.kind === 'sentinel' ? 'Redis primary' : 'Redis', client]];
  return client
    .nodes('master')
    .map((node): [string, Redis] => [`Redis ${node.options.host}:${node.options.port}`, node])
    .sort(([a], [b]) => a.localeCompare(b));
}

export async function readRedisFacts(server: Redis): Promise<RedisFacts> {
  const [info, config] = await Promise.all([
    unlessHidden(server.info()),
    // One at a time, since Redis 6 takes no more.
    unlessHidden(Promise.all(SETTINGS.map((name) => server.config('GET', name) as Promise<string[]>))),
  ]);
  return {
    info: info === undefined ? undefined : fieldsOf(info.split('\r\n').map((line) => line.split(':'))),
    config: config && fieldsOf(config),
    skewMs: await unlessHidden(readSkewMs(server)),
  };
}

async function readSkewMs(server: Redis): Promise<number> {
  const askedMs = Date.now();
  const [seconds, microseconds] = await server.time();
  const redisMs = Number(seconds) * 1000 + Number(microseconds) / 1000;
  return Math.max(0, redisMs - Date.now()) + Math.min(0, redisMs - askedMs);
}

function fieldsOf(pairs: string[][]): Fields {
  return Object.fromEntries(pairs.map(([name = '', value]) => [name, value]));
}

function unlessHidden<T>(reply: Promise<T>): Promise<T | undefined> {
  return reply.catch((error: unknown) => (error instanceof ReplyError ? undefined : Promise.reject(error)));
}
