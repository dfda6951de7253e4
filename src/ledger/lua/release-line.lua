#!lua flags=allow-oom
--[[
  Tells up to 500 who wait that they have lost: those in the line of a SKU that is to be removed, or, with no SKU,
  anyone once the sale has ended or its line is off. Safe to repeat.

  ARGV     the SKU or ''
]]
--- @include entries
local sku = ARGV[2]
if sku ~= '' or hasEnded or sale.line == 'off' then
  for _, buyerId in ipairs(firstInLine(sku, 500)) do leaveLine(entryOf(buyerId), 'lost') end
  commit()
end
return answer()
