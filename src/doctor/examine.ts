import { required, type Settings } from '../config/settings.js';
import { Database } from '../database/database.js';
import { RedisConnection } from '../redis/redis-connection.js';
import type { Log } from '../runtime/log.js';
import { within } from '../runtime/within.js';
import { about, type Check, danger } from './check.js';
import { checkMachine, readMachineFacts } from './machine-checks.js';
import { checkMysql } from './mysql-checks.js';
import { readMysqlFacts } from './mysql-facts.js';
import { checkFailover, checkRedis } from './redis-checks.js';
import { primariesOf, readRedisFacts } from './redis-facts.js';
import { checkRedisRights } from './redis-rights.js';
import { checkRedisScripts } from './redis-scripts.js';

const PATIENCE_MS = 3000;
// Nobody waits for these checks, and a process that has just started is often busy.
const BOOT_PATIENCE_MS = 30_000;

/** Looks at the servers and at this machine, on connections of its own, and changes nothing. */
export async function examine(settings: Settings, patienceMs = PATIENCE_MS): Promise<Check[]> {
  const [redis, mysql, machine] = await Promise.all([
    examineRedis(settings, patienceMs).catch(unreachable('redis_server', 'Redis', 'REDIS_URL')),
    examineMysql(settings, patienceMs).catch(unreachable('mysql_server', 'MySQL', 'DATABASE_URL')),
    readMachineFacts(),
  ]);
  return [...redis, ...mysql, ...about('This machine', checkMachine(machine))];
}

/** For the boot: one log line for each check that is not in order. */
export async function warnOfSetUp(settings: Settings, log: Log): Promise<void> {
  for (const { code, subject, severity, detail, remedy } of await examine(settings, BOOT_PATIENCE_MS)) {
    if (severity !== 'ok') log.warn(`${subject}: ${detail} ${remedy}`, { check: code, severity });
  }
}

async function examineRedis(settings: Settings, patienceMs: number): Promise<Check[]> {
  const redis = new RedisConnection(required(settings.redis, 'REDIS_URL'));
  try {
    await redis.open(patienceMs);
    const primaries = primariesOf(redis).map(([name, server]) =>
      within(patienceMs, name, readRedisFacts(server)).then(
        (facts) => about(name, checkRedis(facts, settings.orderAck)),
        unreachable('redis_server', name, 'REDIS_URL'),
      ),
    );
    const checks = (await Promise.all(primaries)).flat();
    const trials = [checkRedisRights, checkRedisScripts].map((check) => check(redis.client, settings.redisPrefix));
    const scripts = await within(patienceMs, 'Redis', Promise.all(trials)).then(
      (findings) => about('Redis', findings),
      unreachable('redis_server', 'Redis', 'REDIS_URL'),
    );
    const failover = redis.target.kind === 'single' ? [] : [checkFailover(settings.orderAck)];
    return [...checks, ...scripts, ...about('Redis', failover)];
  } finally {
    redis.close();
  }
}

async function examineMysql(settings: Settings, patienceMs: number): Promise<Check[]> {
  const database = await Database.open(required(settings.databaseUrl, 'DATABASE_URL'), patienceMs);
  try {
    return about('MySQL', checkMysql(await readMysqlFacts(database, patienceMs), settings.processes));
  } finally {
    await database.close();
  }
}

function unreachable(code: string, subject: string, variable: string): (error: Error) => Check[] {
  return ({ message }) => {
    const remedy = message.includes('certificate')
      ? `Check the host in ${variable}. For a private authority, set NODE_EXTRA_CA_CERTS.`
      : `Check that it runs, and check ${variable}.`;
    return about(subject, [danger(code, `${message}.`, remedy)]);
  };
}
