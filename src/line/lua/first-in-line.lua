#!lua flags=no-writes
--[[
  ARGV[2]  the SKU of a line
  ARGV[3]  how many buyers at most
  Returns  the first buyers in it: no more than it has free units, unless its slot is over
]]
--- @include entries
local pool, most = stockOf(ARGV[2]), tonumber(ARGV[3])
local count = pool and (now >= pool.closesAt and most or math.min(most, freeUnits(pool))) or 0
return count > 0 and answer(unpack(firstInLine(pool.sku, count))) or answer()
