import { required, type Settings } from './config/settings.js';
import { Database } from './database/database.js';
import { ENTITIES } from './entities.js';
import { RedisConnection } from './redis/redis-connection.js';
import type { Log } from './runtime/log.js';

export interface Connections {
  redis: RedisConnection;
  database: Database;
  close(): Promise<void>;
}

/** Waits up to `patienceMs` for each server, since they often start together with the service. */
export async function connect(settings: Settings, log: Log | undefined, patienceMs: number): Promise<Connections> {
  const redis = new RedisConnection(required(settings.redis, 'REDIS_URL'), log);
  const [database] = await Promise.all([
    Database.open(required(settings.databaseUrl, 'DATABASE_URL'), patienceMs, ENTITIES),
    redis.open(patienceMs),
  ]);
  return {
    redis,
    database,
    close: () => {
      redis.close();
      return database.close();
    },
  };
}
