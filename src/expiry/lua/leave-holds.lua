#!lua flags=allow-oom
--[[
  Leaves holds in Redis, where a worker collects them. Safe to repeat.

  KEYS[1]  a sorted set of order ids by the end of their hold
  ARGV[2]  the time until which to hold
  ARGV[3]  and on: the orders' ids
]]
local now = redis.call('TIME')[1] * 1000
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
for at = 3, #ARGV do redis.call('ZADD', KEYS[1], 'GT', ARGV[2], ARGV[at]) end
