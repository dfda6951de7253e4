#!lua flags=allow-oom
--[[
  Drops the holds that MySQL now has, and reads the next ones. Safe to repeat.

  KEYS[1]  a sorted set of `order id \t payment` by the end of the hold
  ARGV[2]  the most holds to read
  ARGV[3]  and on: the name of each hold that MySQL has
  Returns  Redis's time, and a list with the name and the end of each hold that was read
]]
if #ARGV > 2 then redis.call('ZREM', KEYS[1], unpack(ARGV, 3)) end
local time = redis.call('TIME')
return { time[1] * 1000 + math.floor(time[2] / 1000), redis.call('ZRANGE', KEYS[1], 0, ARGV[2] - 1, 'WITHSCORES') }
