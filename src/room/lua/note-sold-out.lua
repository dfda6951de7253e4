#!lua flags=allow-oom
--[[
  Notes that buyers are hearing `sold_out`, on which they leave the room.

  ARGV[2]  the time of the reading that says so
]]
--- @include sale
redis.call('HSET', KEY.meta, 'roomSoldOutAt', ARGV[2])
return answer()
