#!lua flags=allow-oom
--[[
  Shows a front that MySQL has, unless a newer one is shown. Forgets the passes that no living ticket is older than.

  ARGV[2]  the epoch in which the caller began its step
  ARGV[3]  the step's number
  ARGV[4]  the front
  ARGV[5]  the time before which every ticket has lapsed
]]
--- @include sale
if meta.epoch == ARGV[2] and tonumber(ARGV[3]) >= (tonumber(redis.call('HGET', KEY.meta, 'frontStep')) or 0) then
  redis.call('HSET', KEY.meta, 'frontEpoch', ARGV[2], 'frontStep', ARGV[3], 'front', ARGV[4])
  -- A process may not have heard yet that those tickets have lapsed.
  redis.call('ZREMRANGEBYSCORE', KEY.passes, '-inf', digitsOf(ARGV[5] - 10000))
end
return answer()
