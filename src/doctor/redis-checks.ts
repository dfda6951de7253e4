import type { Settings } from '../config/settings.js';
import { danger, type Finding, ok, warning } from './check.js';
import type { RedisFacts } from './redis-facts.js';

const MIN_MAJOR_VERSION = 7;
const MAX_SKEW_MS = 1000;
const MIB = 1024 * 1024;
const MIN_FREE_BYTES = 64 * MIB;
const MIN_FREE_SHARE = 0.2;

type OrderAck = Settings['orderAck'];

export function checkRedis(facts: RedisFacts, orderAck: OrderAck): Finding[] {
  return [
    server(facts),
    hiddenConfig(facts),
    eviction(facts),
    persistence(facts, orderAck),
    memory(facts),
    clock(facts),
  ].filter((finding) => finding !== undefined);
}

export function checkFailover(orderAck: OrderAck): Finding {
  if (orderAck === 'mysql') return ok('redis_failover', 'With ORDER_ACK=mysql a failover loses no order.');
  return warning(
    'redis_failover',
    'With ORDER_ACK=redis a failover voids the orders that neither the replica nor MySQL had yet.',
    'Remove ORDER_ACK=redis, unless the shop accepts this for the sake of speed.',
  );
}

function server({ info }: RedisFacts): Finding {
  if (!info) {
    return warning(
      'redis_info_hidden',
      'INFO is hidden, so memory was not checked, and each new connection pauses a sale while it is verified.',
      'Allow INFO to this user: ACL SETUSER <user> +info',
    );
  }
  const version = info.redis_version ?? 'unknown';
  if (parseInt(version) < MIN_MAJOR_VERSION)
    return danger('redis_server', `Redis ${version} cannot run the scripts.`, 'Use Redis 7.0 or later, or Valkey.');
  if (info.role === 'slave')
    return danger('redis_server', 'This server is a replica, and sells nothing.', 'Point REDIS_URL at the primary.');
  return ok('redis_server', `Version ${version}.`);
}

function hiddenConfig({ info, config }: RedisFacts): Finding | undefined {
  if (config) return undefined;
  return warning(
    'redis_config_hidden',
    `CONFIG is hidden, so ${info ? 'appendfsync was' : 'persistence and the eviction policy were'} not checked.`,
    'Make sure with your provider of appendonly yes, appendfsync always and maxmemory-policy noeviction.',
  );
}

function eviction({ info, config }: RedisFacts): Finding | undefined {
  const policy = config?.['maxmemory-policy'] ?? info?.maxmemory_policy;
  if (policy === undefined) return undefined;
  if (policy === 'noeviction') return ok('redis_eviction', 'maxmemory-policy is noeviction.');
  return danger(
    'redis_eviction',
    `maxmemory-policy is ${policy}, so a full Redis drops keys: orders that MySQL lacks, and jobs.`,
    'Set maxmemory-policy noeviction.',
  );
}

function persistence({ info, config }: RedisFacts, orderAck: OrderAck): Finding | undefined {
  const code = 'redis_persistence';
  if (info?.aof_last_write_status === 'err')
    return danger(code, 'Redis cannot write its append-only file.', 'Free its disk, and read its log.');

  const gap = (cause: string, remedy: string): Finding =>
    orderAck === 'mysql'
      ? ok(code, `${cause}, which with ORDER_ACK=mysql costs only a rebuild.`)
      : danger(code, `${cause}, and with them the orders that MySQL lacks.`, `${remedy}, or remove ORDER_ACK=redis.`);
  if (config?.appendonly === 'no' || info?.aof_enabled === '0')
    return gap('appendonly is no: a restart loses recent writes', 'Set appendonly yes and appendfsync always');
  if (config?.appendfsync === undefined) return undefined;
  if (config.appendfsync !== 'always')
    return gap(`appendfsync is ${config.appendfsync}: a power cut loses recent writes`, 'Set appendfsync always');
  if (config['no-appendfsync-on-rewrite'] === 'yes')
    return gap('no-appendfsync-on-rewrite is yes: a power cut during a rewrite loses recent writes', 'Set it to no');
  return ok(code, 'appendonly is yes, and appendfsync is always.');
}

function memory({ info }: RedisFacts): Finding | undefined {
  const hasLimit = Number(info?.maxmemory) > 0;
  const limit = Number(hasLimit ? info?.maxmemory : info?.total_system_memory);
  const used = Number(info?.used_memory);
  if (!(limit > 0 && used >= 0)) return undefined;
  const whose = hasLimit ? 'that maxmemory allows' : 'of its machine, with no maxmemory';
  const reading = `It uses ${Math.round(used / MIB)} of the ${Math.round(limit / MIB)} MiB ${whose}.`;
  if (limit - used >= Math.max(MIN_FREE_BYTES, limit * MIN_FREE_SHARE)) return ok('redis_memory', reading);
  return warning(
    'redis_memory',
    `${reading} Purchases stop when it is full.`,
    hasLimit ? 'Raise maxmemory.' : 'Give it more memory, and set maxmemory below that.',
  );
}

function clock({ skewMs }: RedisFacts): Finding {
  if (skewMs === undefined)
    return danger('redis_clock', 'It refuses TIME, and sales go by its clock.', 'Allow TIME to this user.');
  if (Math.abs(skewMs) <= MAX_SKEW_MS) return ok('clock_skew', "Its clock is within a second of this machine's.");
  return warning(
    'clock_skew',
    `Its clock is ${(Math.abs(skewMs) / 1000).toFixed(1)} s ${skewMs > 0 ? 'ahead of' : 'behind'} this machine's. ` +
      "Sales open and orders expire by Redis's clock, and tokens by this one.",
    'Run NTP on both machines.',
  );
}
