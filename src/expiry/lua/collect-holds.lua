#!lua flags=allow-oom
--[[
  Drops the holds that MySQL now has, unless they have grown since, and reads the next ones. Safe to repeat.

  KEYS[1]  a sorted set of order ids by the end of their hold
  ARGV[2]  the most holds to read
  ARGV[3]  and on: id and time of each hold that MySQL has
  Returns  Redis's time, and a list with id and time of each hold that was read
]]
for at = 3, #ARGV, 2 do
  if redis.call('ZSCORE', KEYS[1], ARGV[at]) == ARGV[at + 1] then redis.call('ZREM', KEYS[1], ARGV[at]) end
end
local time = redis.call('TIME')
return { time[1] * 1000 + math.floor(time[2] / 1000), redis.call('ZRANGE', KEYS[1], 0, ARGV[2] - 1, 'WITHSCORES') }
