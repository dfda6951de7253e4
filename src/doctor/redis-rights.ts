import { ReplyError } from 'ioredis';
import type { RedisClient } from '../redis/connect.js';
import { danger, type Finding, ok, warning } from './check.js';

// One command of each group that the scripts and the job queues use. None is run.
// The check fails on a command that the server has renamed or removed.
const DENIED_COMMANDS = `
local key, denied = KEYS[1], {}
local isAllowedToUser = assert(redis.acl_check_cmd, 'this server cannot tell')
for _, command in ipairs({
  { 'EVALSHA', '0', '0' }, { 'TIME' }, { 'GET', key }, { 'SET', key, 'v' }, { 'HSET', key, 'f', 'v' }, { 'RPUSH', key, 'v' },
  { 'ZADD', key, '0', 'v' }, { 'BZPOPMIN', key, '1' }, { 'XADD', key, '*', 'f', 'v' }, { 'UNLINK', key },
}) do
  local isKnown, isAllowed = pcall(isAllowedToUser, unpack(command))
  if not (isKnown and isAllowed) then table.insert(denied, command[1]) end
end
return denied`;

export async function checkRedisRights(client: RedisClient, prefix: string): Promise<Finding> {
  const remedy = `Allow them: ACL SETUSER <user> ~${prefix}:* +@all -@dangerous +info`;
  try {
    const denied = (await client.eval(DENIED_COMMANDS, 1, `${prefix}:{_doctor}`)) as string[];
    if (denied.length === 0) return ok('redis_rights', 'The user has the rights that it needs.');
    return danger('redis_rights', `The user lacks the rights to ${denied.join(', ')}.`, remedy);
  } catch (error) {
    if (!(error instanceof ReplyError)) throw error;
    const { message } = error as Error;
    if (/^NOPERM|^ERR unknown command/.test(message))
      return danger('redis_rights', `The user lacks the rights to scripts or to its keys: ${message}`, remedy);
    return warning('redis_rights', `The user's rights were not checked: ${message}`, 'Make a trial purchase.');
  }
}
