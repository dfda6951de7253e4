#!lua flags=no-writes
--[[
  Whether an entry is part of MySQL's history: this server has made it, and has gone on to where MySQL is.

  ARGV[2]  the entry's mark
  ARGV[3]  MySQL's sequence number, which is not below the entry's
  ARGV[4]  MySQL's mark
  Returns  1, or 0 if it is not or the mark has left the ring
]]
--- @include history
local isOwn = redis.call('HGET', KEY.meta, 'mark:' .. string.match(ARGV[2], '%.(%d+)%.')) == ARGV[2]
return isOwn and passesThrough(tonumber(ARGV[3]), ARGV[4]) and 1 or 0
