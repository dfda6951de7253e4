#!lua flags=no-writes
--[[
  ARGV[2]  a buyer id
  Returns  '1' if they have an order or an entry, in whatever state
]]
--- @include sale

local isThere = redis.call('HEXISTS', KEY.buyers, ARGV[2]) == 1 or redis.call('HEXISTS', KEY.entries, ARGV[2]) == 1
return answer(isThere and '1' or '')
