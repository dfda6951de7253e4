#!lua flags=allow-oom
--[[
  Removes a closed or deleted sale from Redis.

  ARGV[2]  its last epoch. A new sale under the same id has a higher one, and is left alone
]]
--- @include layout
if (tonumber(redis.call('HGET', KEY.meta, 'epoch')) or 0) <= tonumber(ARGV[2]) then redis.call('UNLINK', unpack(KEYS)) end
