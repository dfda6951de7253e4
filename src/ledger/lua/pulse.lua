#!lua flags=allow-oom
--[[
  One process's word on whether it could take a payment. If none could for a while, and this one was failing meanwhile,
  the outage was everyone's and the grace begins. A silence alone begins none, since it may be a boot.

  KEYS[1]  the hash that all processes share
  ARGV[2]  how many ms ago MySQL last took a write from this process
  ARGV[3]  for how many ms it has been without MySQL or Redis, or ''
  ARGV[4]  the longest silence, in ms, that is no outage
  ARGV[5]  the grace in ms
  Returns  how many ms ago MySQL last took a write from any process, and the ms that are left of the grace
]]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local stored = redis.call('HMGET', KEYS[1], 'workedAt', 'silentAt', 'graceUntil')
local workedAt, silentAt, graceUntil = tonumber(stored[1]) or 0, tonumber(stored[2]) or 0, tonumber(stored[3]) or 0
local failingMs, maxSilenceMs = tonumber(ARGV[3]), tonumber(ARGV[4])

if now - workedAt > maxSilenceMs then silentAt = now end
if failingMs and silentAt >= now - failingMs then graceUntil = math.max(graceUntil, silentAt + ARGV[5]) end
workedAt = math.max(workedAt, now - ARGV[2])

redis.call('HSET', KEYS[1], 'workedAt', workedAt, 'silentAt', silentAt, 'graceUntil', graceUntil)
return { now - workedAt, math.max(0, graceUntil - now) }
