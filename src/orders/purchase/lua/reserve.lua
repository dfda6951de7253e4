#!lua
--[[
  Decides a batch of purchases in order. For each that wins it takes the units, and writes the order, its deadline
  and its outbox entry. Safe to repeat: an order id that is known already is answered as it was the first time.

  ARGV     the most changes that may wait for MySQL; the purchases, one on each line:
           order id, buyer id, SKU, quantity, flags, and the last four fields of an order's record.
           Flags: s if the shop's server buys, b if the buyer is banned, r if outside the sale's regions.
           Last, 1 if the caller will flush the new outbox entry itself
  Returns  the currency, the new orders' deadline, and a line for each purchase: the unit price if it made an order,
           or else an outcome and its detail. Last, the entry's changes if they were asked for
]]
--- @include orders
local room = tonumber(ARGV[2]) - (meta.seq - meta.flushed)

-- The gates refuse by themselves until their leases end. Selling meanwhile would have a winner's retry refused.
local saleStatus = status == 'live' and meta.heldUntil > now and meta.heldStatus or status
local REFUSAL_BY_STATUS = { scheduled = 'not_started\t' .. sale.startsAt, paused = 'paused', ended = 'ended' }

local function isHeld(item)
  if item.isHeld == nil then item.isHeld = (tonumber(redis.call('HGET', KEY.holds, item.sku)) or 0) > now end
  return item.isHeld
end

local function earlierOrder(tally, retryKey)
  local first = orderOf(tally.firstId)
  if first and first.retryKey == retryKey then return first end
  if tally.orders == 1 then return nil end
  local field = tally.buyerId .. '\t' .. retryKey
  local orderId = idsByRetryKey[field] or redis.call('HGET', KEY.retryKeys, field)
  return orderId and orderOf(orderId)
end

local function repeatOf(orderId, tally, sku, quantityText, retryKey, digest)
  local resent = (tally.firstId == orderId or tally.orders > 1) and orderOf(orderId)
  if resent and resent.buyerId == tally.buyerId then return 'resent\t' .. orderRecordOf(orderId) end
  local earlier = retryKey ~= '' and earlierOrder(tally, retryKey)
  if not earlier then return nil end
  if earlier.sku ~= sku or earlier.quantity ~= quantityText or earlier.metadataDigest ~= digest then
    return 'idempotency_conflict'
  end
  return 'replayed\t' .. orderRecordOf(earlier.id)
end

local function has(flags, flag)
  return flags ~= '' and string.find(flags, flag, 1, true)
end

-- Nothing if the purchase wins. A passed limit comes second, since its order ids can be read only after the commit.
local function refusalOf(tally, item, quantity, flags)
  if sale.visibility == 'hidden' and not has(flags, 's') then return 'no_sale' end
  if not item or item.active ~= '1' then return 'no_item' end
  if has(flags, 'b') then return 'banned' end
  if saleStatus ~= 'live' then return REFUSAL_BY_STATUS[saleStatus] end
  if has(flags, 'r') then return 'outside_region' end
  local limit = passedLimit(tally, item, quantity) or (hasLapsedTooOften(tally) and 'lapsed')
  if limit then return 'limit_reached', limit end
  local free = freeUnits(item)
  if free <= 0 or isLineAhead(item) or isHeld(item) then
    return (item.reserved > 0 or free > 0) and 'sold_out\t1' or 'sold_out\t'
  end
  if free < quantity then
    return 'insufficient_stock\t' .. ((sale.showStock == '1' or has(flags, 's')) and free or '')
  end
  if #changes >= room then return 'backlog' end
end

local PURCHASE = '(%d+)\t([^\t]+)\t([^\t]+)\t(%d+)\t(%l*)\t(\t([^\t]*)\t([^\t]*)\t[^\n]*)'
local purchases, buyerIds, count = {}, {}, 0
for orderId, buyerId, sku, quantityText, flags, request, retryKey, digest in string.gmatch(ARGV[3], PURCHASE) do
  count = count + 1
  buyerIds[count] = buyerId
  purchases[count] = { orderId, sku, quantityText, flags, request, retryKey, digest }
end
preloadTallies(buyerIds)

local results, limited = {}, {}
for at = 1, count do
  local orderId, sku, quantityText, flags, request, retryKey, digest = unpack(purchases[at])
  local tally, item = tallies[buyerIds[at]], stockOf(sku)
  local result, limit = tally.orders > 0 and repeatOf(orderId, tally, sku, quantityText, retryKey, digest), nil
  if not result then result, limit = refusalOf(tally, item, tonumber(quantityText), flags) end
  if not result then
    placeOrder(orderId, tally, item, quantityText, retryKey, request)
    result = item.price
  end
  results[at] = result
  if limit then limited[at] = { limit, tally, sku } end
end
local entry = commit()

local idsByQuestion = {}
for at, limit in pairs(limited) do
  local question = limit[1] .. '\t' .. limit[2].buyerId .. '\t' .. limit[3]
  idsByQuestion[question] = idsByQuestion[question] or idsAgainst(unpack(limit))
  results[at] = 'limit_reached\t' .. idsByQuestion[question]
end
return answer(sale.currency, expiresText, table.concat(results, '\n'), ARGV[4] == '1' and entry or '')
