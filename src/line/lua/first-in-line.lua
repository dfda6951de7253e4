#!lua flags=no-writes
--[[
  ARGV     a SKU, how many at most
  Returns  the first buyers in its line, but no more than it has free units
]]
--- @include entries
local item = stockOf(ARGV[2])
local count = item and math.min(tonumber(ARGV[3]), freeUnits(item)) or 0
return count > 0 and answer(unpack(firstInLine(item.sku, count))) or answer()
