#!lua flags=allow-oom
--[[
  Leaves holds in Redis, where a worker collects them. One that is there keeps its end. Safe to repeat.

  KEYS[1]  a sorted set of `order id \t payment` by the end of the hold
  ARGV[2]  and on: the end and the name of each
]]
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', redis.call('TIME')[1] * 1000)
redis.call('ZADD', KEYS[1], 'NX', unpack(ARGV, 2))
