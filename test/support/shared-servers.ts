/**
 * Runs the Redis and MySQL that a test run shares, and sends their URLs to global-setup.js.
 * They stop when that process disconnects, however it ends.
 */
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { startRedis } from '../../src/embedded/index.js';
import { makeDataFolder, startLightMysql } from './light-servers.js';

const MYSQL_ARGS = [
  // An odd zone shows up any code that takes the server's for UTC.
  '--default-time-zone=-03:30',
];

const runEnded = Promise.race(['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP'].map((event) => once(process, event)));
const { TEST_REDIS_URL, TEST_DATABASE_URL } = process.env;
const dir = makeDataFolder();
let redis, mysql;
try {
  if (!TEST_REDIS_URL) redis = await startRedis({ dir: join(dir, 'redis'), args: ['--appendonly', 'no'] });
  if (!TEST_DATABASE_URL) mysql = await startLightMysql({ dir: join(dir, 'mysql'), args: MYSQL_ARGS });
  const urls = { TEST_REDIS_URL: redis?.url ?? TEST_REDIS_URL, TEST_DATABASE_URL: mysql?.url ?? TEST_DATABASE_URL };
  if (process.connected) process.send!(urls);
  await runEnded;
} finally {
  await Promise.all([redis?.stop(), mysql?.stop()]);
  await rm(dir, { recursive: true, force: true });
  if (process.connected) process.disconnect();
}
