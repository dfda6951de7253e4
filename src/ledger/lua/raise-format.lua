#!lua flags=allow-oom
--[[
  Lets scripts write the sale in a newer format, which MySQL has recorded already. Safe to repeat.

  ARGV[2]  the format
]]
--- @include fence
if tonumber(ARGV[2]) > meta.format then redis.call('HSET', KEY.meta, 'format', ARGV[2]) end
return answer()
