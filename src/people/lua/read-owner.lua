#!lua flags=no-writes
--[[
  ARGV[2]  a value's digest
  Returns  the id of the buyer who owns it, or ''
]]
--- @include sale
return answer(redis.call('HGET', KEY.owners, ARGV[2]) or '')
