#!lua flags=allow-oom
--[[
  Tells up to 500 who wait that they have lost: those in the line of a SKU that is to be removed, or, with no SKU,
  anyone once the sale has ended or its line is off. Safe to repeat.

  ARGV[2]  the SKU or ''
]]
--- @include entries
local sku = ARGV[2]
if sku ~= '' or hasEnded or sale.line == 'off' then
  for _, buyerId in ipairs(firstInLine(sku, 500)) do loseEntry(entryOf(buyerId), 'ended') end
  commit()
end
return answer()
