#!lua
--[[
  Decides a batch of purchases in order. For each that wins it takes the units, and writes the orders, their deadline
  and their outbox entry. Safe to repeat: an order id that is known already is answered as it was the first time.

  ARGV[2]  the most changes that may wait for MySQL
  ARGV[3]  the purchases, apart by newlines: order id, buyer id, SKU, quantity, flags, terms, and the order's fields
           from `fromLine` to `metadata`.
           Flags: s if the shop's server buys, c if a rehearsal's crowd does; b if the buyer is banned, a if no access rule matches,
           p if a pass is lacking, r if outside the regions.
           Terms: '', or JSON with the buyer's `fromMs`, their `person`, the `expectedAmount`, and a cart's further `mates`
  ARGV[4]  '1' if the caller will flush the new outbox entry itself
  Returns  the record that each new order starts from; a result for each purchase; the entry's changes if they were asked for.
           A result is the unit price of a new order, or 'made' or 'replayed' with records, or a refusal with its detail and SKU
]]
--- @include carts
--- @include people
local room = roomInBacklog(tonumber(ARGV[2]))
local startsAt = tonumber(sale.startsAt)
local NO_TERMS = {}

-- The gates refuse by themselves until their leases end. Selling meanwhile would have a winner's retry refused.
local saleStatus = status == 'live' and meta.leasedUntil > now and meta.leasedStatus or status

local function recordsOf(orders)
  local records = {}
  for at, order in ipairs(orders) do records[at] = orderRecordOf(order.id) end
  return table.concat(records, '\r')
end

local function earlierOrder(tally, retryKey)
  local first = orderOf(tally.firstId)
  if first and first.retryKey == retryKey then return first end
  if tally.orders == 1 then return nil end
  local field = tally.buyerId .. '\t' .. retryKey
  local orderId = idsByRetryKey[field] or redis.call('HGET', KEY.retryKeys, field)
  return orderId and orderOf(orderId)
end

local function repeatOf(tally, wanted, terms, retryKey, digest)
  local resent = (tally.firstId == wanted[1].id or tally.orders > 1) and orderOf(wanted[1].id)
  if resent and resent.buyerId == tally.buyerId then return 'made\t' .. recordsOf(cartOf(resent)) end
  local earlier = retryKey ~= '' and earlierOrder(tally, retryKey)
  if not earlier then return nil end
  local cart = cartOf(earlier)
  local isSame = earlier.metadataDigest == digest and #cart == #wanted and (earlier.cartId ~= '') == (terms.mates ~= nil)
  for at, order in ipairs(cart) do
    isSame = isSame and order.sku == wanted[at].sku and tonumber(order.quantity) == wanted[at].quantity
  end
  return isSame and 'replayed\t' .. recordsOf(cart) or 'idempotency_conflict'
end

local function has(flags, flag)
  return flags ~= '' and string.find(flags, flag, 1, true)
end

-- Each check gives nothing if it is passed, or else a refusal, its detail, and which of `wanted` it is about.

local function timeRefusal(wanted, terms)
  if saleStatus == 'ended' then return 'ended' end
  local fromMs, latest = terms.fromMs or startsAt, nil
  for at = 1, #wanted do
    local item = wanted[at].item
    if now >= item.closesAt then return 'ended', '', wanted[at] end
    if item.opensAt > fromMs then fromMs, latest = item.opensAt, wanted[at] end
  end
  if saleStatus == 'paused' then return 'paused' end
  if saleStatus == 'scheduled' or now < fromMs then return 'not_started', digitsOf(math.max(fromMs, startsAt)), latest end
end

local function unitsRefusal(tally, wanted, flags)
  local trial, short = #wanted > 1 and trialOf(tally), nil
  for at = 1, #wanted do
    local item, quantity = wanted[at].item, wanted[at].quantity
    local limit = passedLimit(trial or tally, item, quantity)
    if limit then return 'limit_reached', limit, wanted[at] end
    if not short and (trial and trial.freeUnits or freeUnits)(item) < quantity then short = wanted[at] end
    if trial then trial.take(item, quantity) end
  end
  if hasLapsedTooOften(tally) then return 'limit_reached', 'lapsed', wanted[1] end
  for at = 1, #wanted do
    local item = wanted[at].item
    local free = freeUnits(item)
    if free <= 0 or isLineAhead(item) or isRefusedByGate(item) then
      return 'sold_out', (poolOf(item).reserved > 0 or free > 0) and '1' or '', wanted[at]
    end
  end
  if short then return 'insufficient_stock', (sale.showStock == '1' or has(flags, 's')) and freeUnits(short.item) or '', short end
  if #changes >= room then return 'backlog' end
end

local hasEntries = string.find(meta.grown, 'entries ', 1, true)

local function isRemoved(buyerId)
  local record = redis.call('HGET', KEY.entries, buyerId)
  return record and decode(FIELDS.entry, record).lossReason == 'removed'
end

local function refusalOf(tally, wanted, terms, flags)
  if sale.visibility == 'hidden' and not has(flags, 's') and not has(flags, 'c') then return 'no_sale' end
  if terms.mates and sale.carts ~= '1' then return 'no_carts' end
  for at = 1, #wanted do
    local item = wanted[at].item
    if not item or item.active ~= '1' then return 'no_item', '', wanted[at] end
  end
  if has(flags, 'b') then return 'banned' end
  if has(flags, 'a') then return 'not_eligible' end
  if hasEntries and isRemoved(tally.buyerId) then return 'removed' end
  local refusal, detail, about = timeRefusal(wanted, terms)
  if refusal then return refusal, detail, about end
  if has(flags, 'p') then return 'pass_required' end
  if has(flags, 'r') then return 'outside_region' end
  if terms.expectedAmount and terms.expectedAmount ~= amountOf(wanted) then return 'price_changed', digitsOf(amountOf(wanted)) end
  return unitsRefusal(tally, wanted, flags)
end

local PURCHASE = '(%d+)\t([^\t]+)\t([^\t]+)\t(%d+)\t(%l*)\t([^\t]*)\t(\t([^\t]*)\t([^\t]*)\t[^\n]*)'
local purchases, buyerIds, count = {}, {}, 0
for orderId, buyerId, sku, quantityText, flags, terms, request, retryKey, digest in string.gmatch(ARGV[3], PURCHASE) do
  count = count + 1
  buyerIds[count] = buyerId
  purchases[count] = { orderId, sku, quantityText, flags, terms, request, retryKey, digest }
end
preloadTallies(buyerIds)

-- Most purchases want one item, and take turns with this list.
local first = {}
local single = { first }

local results, limited = {}, {}
for at = 1, count do
  local orderId, sku, quantityText, flags, termsText, request, retryKey, digest = unpack(purchases[at])
  local tally, terms = tallies[buyerIds[at]], termsText == '' and NO_TERMS or cjson.decode(termsText)
  first.id, first.sku, first.item, first.quantity = orderId, sku, stockOf(sku), tonumber(quantityText)
  local wanted = terms.mates and { first, unpack(terms.mates) } or single
  for mate = 2, #wanted do wanted[mate].item = stockOf(wanted[mate].sku) end

  results[at] = tally.orders > 0 and repeatOf(tally, wanted, terms, retryKey, digest)
  if not results[at] then
    local refusal, detail, about = refusalOf(tally, wanted, terms, flags)
    -- Last, since a gate knows no owners and must still give the same refusal as this script.
    if not refusal and (terms.person or sale.onePer ~= '') then
      refusal, detail = personRefusal(tally.buyerId, terms.person)
      if not refusal then takeValues(tally.buyerId, terms.person) end
    end
    if refusal then
      results[at] = refusal .. '\t' .. (detail or '') .. '\t' .. (about and about.sku or '')
      if refusal == 'limit_reached' and about then limited[at] = { detail, tally, about.item } end
    elseif terms.mates then
      placeCart(wanted, tally, retryKey, digest, split(request, '\t')[4])
      results[at] = 'made\t' .. recordsOf(wanted)
    else
      placeOrder(orderId, tally, first.item, quantityText, retryKey, request)
      results[at] = first.item.price
    end
  end
end
local entry = commit()

-- The orders that count against a limit can be read only after the commit.
local details = {}
for at, limit in pairs(limited) do
  local question = limit[1] .. '\t' .. limit[2].buyerId .. '\t' .. limit[3].sku
  details[question] = details[question] or limitDetail(unpack(limit))
  results[at] = 'limit_reached\t' .. details[question] .. '\t' .. limit[3].sku
end
return answer(encode(FIELDS.order, newOrder()), table.concat(results, '\n'), ARGV[4] == '1' and entry or '')
