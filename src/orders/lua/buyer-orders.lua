#!lua flags=no-writes
--[[
  ARGV[2]  a buyer id
  ARGV[3]  how many orders at most
  ARGV[4]  the id below which to start, or ''
  Returns  the records of the buyer's orders, newest first
]]
--- @include orders
return answer(unpack(orderRecordsOf(tallyOf(ARGV[2]), tonumber(ARGV[3]), ARGV[4] ~= '' and ARGV[4])))
