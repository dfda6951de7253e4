import { ReplyError } from 'ioredis';
import { KEY_NAMES, saleKey } from '../ledger/records/sale-keys.js';
import { saleScript } from '../ledger/sale-script.js';
import type { RedisClient } from '../redis/connect.js';
import { danger, type Finding, ok } from './check.js';

const CODE = 'redis_scripts';
// No sale can have this id.
const NO_SALE = '_doctor';

const TRIAL = saleScript(import.meta.url, 'trial');

/** Each needs one thing more than those before it, so the first that is refused names the cause. */
const PROBES = [
  {
    source: "return redis.call('EXISTS', KEYS[1])",
    cause: 'It runs no Lua script on our keys',
    remedy: 'Allow EVAL and EVALSHA, and the keys under REDIS_PREFIX.',
  },
  {
    source: "#!lua flags=no-writes\nreturn redis.call('EXISTS', KEYS[1])",
    cause: 'It refuses a script that declares its flags',
    remedy: 'Use Redis 7.0 or later, or Valkey, with no older proxy in front.',
  },
  {
    source: "local keys = { first = KEYS[1] }\nreturn redis.call('EXISTS', keys.first)",
    cause: 'It refuses a script whose keys are not written as KEYS[n]',
    remedy:
      "Connect without the provider's proxy, or turn its check of scripts off (at Aliyun, script_check_enable=0).",
  },
  {
    source: "redis.call('EXISTS', KEYS[1])\nreturn redis.call('TIME')",
    cause: 'It refuses TIME in a script',
    remedy: 'Allow TIME to this user, or use a service that allows it, as one with nodes of your own does.',
  },
];

/** Runs a real script, since a hosted server may refuse in a script what it allows outside. It writes nothing. */
export async function checkRedisScripts(client: RedisClient, prefix: string): Promise<Finding> {
  const keys = KEY_NAMES.map((name) => saleKey(prefix, NO_SALE, name));
  const refusalOf = (source: string): Promise<string | undefined> =>
    client.eval(source, keys.length, ...keys, 'doctor').then(
      () => undefined,
      (error: unknown) => (error instanceof ReplyError ? (error as Error).message : Promise.reject(error)),
    );

  const refusal = await refusalOf(TRIAL.source);
  if (refusal === undefined) return ok(CODE, "It runs the service's scripts.");
  for (const { source, cause, remedy } of PROBES) {
    const reason = await refusalOf(source);
    if (reason !== undefined) return danger(CODE, `${cause}, so nothing can be sold: ${reason}`, remedy);
  }
  return danger(
    CODE,
    `It refuses the service's scripts, so nothing can be sold: ${refusal}`,
    'Ask your provider to allow this, or use another Redis.',
  );
}
