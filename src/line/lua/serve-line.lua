#!lua
--[[
  Turns the first entries of a SKU's line into orders, as far as units are free. Safe to repeat.

  ARGV     the SKU, the most changes that may wait for MySQL, and for each buyer whom the caller saw at the front
           a line of their id and an order id, which is empty if they are banned
]]
--- @include orders
--- @include entries
local item = stockOf(ARGV[2])
local isOpen = status == 'live' and sale.line ~= 'off' and item and item.active == '1'
if not isOpen or meta.seq - meta.flushed >= tonumber(ARGV[3]) then return answer() end

local orderIds, count = {}, 0
for buyerId, orderId in string.gmatch(ARGV[4], '([^\t\n]+)\t(%d*)') do
  orderIds[buyerId], count = orderId, count + 1
end

for _, buyerId in ipairs(firstInLine(item.sku, count)) do
  local orderId, free = orderIds[buyerId], freeUnits(item)
  if free <= 0 or not orderId or (orderId ~= '' and orderRecordOf(orderId)) then break end

  local entry, tally = entryOf(buyerId), tallyOf(buyerId)
  local quantity = tonumber(entry.quantity)
  if orderId == '' or passedLimit(tally, item, quantity) or hasLapsedTooOften(tally) or quantity > free + item.reserved then
    leaveLine(entry, 'lost')
  elseif quantity > free then
    -- Unpaid orders may yet return enough, and nobody passes the first in line.
    break
  else
    placeOrder(orderId, tally, item, entry.quantity, '', '1\t\t\t')
    entry.orderId = orderId
    leaveLine(entry, 'ordered')
  end
end
commit()
return answer()
