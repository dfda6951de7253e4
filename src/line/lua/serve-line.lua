#!lua
--[[
  Turns the first entries of a line into orders, as far as units are free and its pace allows. Once its slot is over,
  they are lost. Safe to repeat.

  ARGV[2]  the SKU of the line
  ARGV[3]  the most changes that may wait for MySQL
  ARGV[4]  for each buyer whom the caller saw at the front, their id and an order id, which is empty if they are banned
  Returns  in how many ms to go on, if the pace stopped it
]]
--- @include limits
--- @include entries
--- @include pace
local pool = stockOf(ARGV[2])
if not pool or roomInBacklog(tonumber(ARGV[3])) <= 0 then return answer() end

local orderIds, count = {}, 0
for buyerId, orderId in string.gmatch(ARGV[4], '([^\t\n]+)\t(%d*)') do
  orderIds[buyerId], count = orderId, count + 1
end

if now >= pool.closesAt then
  for _, buyerId in ipairs(firstInLine(pool.sku, count)) do loseEntry(entryOf(buyerId), 'ended') end
  commit()
  return answer()
end

local function hasActiveItem()
  if pool.active == '1' then return true end
  for _, item in ipairs(allStock()) do
    if item.stockOf == pool.sku and item.active == '1' then return true end
  end
end
if status ~= 'live' or sale.line == 'off' or now < pool.opensAt or not hasActiveItem() then return answer() end

local function lossOf(item, tally, quantity, orderId)
  if orderId == '' then return 'banned' end
  if not item or item.active ~= '1' or poolOf(item) ~= pool then return 'stock' end
  if passedLimit(tally, item, quantity) or hasLapsedTooOften(tally) then return 'limit' end
  if quantity > freeUnits(pool) + pool.reserved then return 'stock' end
end

local perSecond, made, isPaced = tonumber(sale.linePerSecond), 0, false
local recent, recentCount, waitMs
if perSecond then recent, recentCount, waitMs = recentLineOrders(now) end

for _, buyerId in ipairs(firstInLine(pool.sku, count)) do
  local orderId, free = orderIds[buyerId], freeUnits(pool)
  if free <= 0 or not orderId or (orderId ~= '' and orderRecordOf(orderId)) then break end

  local entry, tally = entryOf(buyerId), tallyOf(buyerId)
  local item, quantity = stockOf(entry.sku), tonumber(entry.quantity)
  local loss = lossOf(item, tally, quantity, orderId)
  if loss then
    loseEntry(entry, loss)
  else
    isPaced = perSecond and recentCount + made >= perSecond
    -- Unpaid orders may yet return enough, and nobody passes the first in line.
    if quantity > free or isPaced then break end
    placeOrder(orderId, tally, item, entry.quantity, '', '1\t\t\t')
    entry.orderId, made = orderId, made + 1
    leaveLine(entry, 'ordered')
  end
end
if perSecond and made > 0 then
  recent[#recent + 1] = nowText .. ':' .. made
  saveLineOrders(recent)
end
commit()
return isPaced and answer(tostring(waitMs)) or answer()
