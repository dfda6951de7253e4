import type { Settings } from './config/settings.js';
import type { Connections } from './connections.js';

/** Two databases under one Redis prefix would overwrite each other's sales, so the first to come keeps it. */
export async function claimRedisPrefix(
  { redis, database }: Pick<Connections, 'redis' | 'database'>,
  { redisPrefix }: Settings,
): Promise<void> {
  const key = `${redisPrefix}:deployment`;
  const [{ name }] = (await database.query('SELECT name FROM deployment')) as [{ name: string }];
  // Read first, since a Redis that is full refuses a write even if it would change nothing.
  const owner = await redis.call(async (client) => (await client.get(key)) ?? client.set(key, name, 'NX', 'GET'));
  if (owner !== null && owner !== name) {
    throw new Error(
      'REDIS_PREFIX is in use by a deployment with another MySQL database. Give this one a prefix of its own. ' +
        `If the other is gone for good, delete the key "${key}" in Redis`,
    );
  }
}
