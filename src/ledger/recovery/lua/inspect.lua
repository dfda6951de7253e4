#!lua flags=no-writes
--[[
  Says what this server holds of a sale.

  ARGV[2]  MySQL's sequence number
  ARGV[3]  MySQL's mark
  Returns  the server's id (empty on a replica), '1' if the sale passes the fence, '1' if its history passes through
           MySQL's, its epoch, and the sequence number of the last change flushed
]]
--- @include history
local hasStored = passesThrough(tonumber(ARGV[2]), ARGV[3])
return { server or '', passesFence() and '1' or '', hasStored and '1' or '', meta.epoch, tostring(meta.flushed) }
