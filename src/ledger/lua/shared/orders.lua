--- @include sale
-- Making and moving orders.

local expiresText = tostring(now + sale.paymentWindowSeconds * 1000)

local function orderOf(orderId)
  local record = orderRecordOf(orderId)
  return record and decode(FIELDS.order, record)
end

-- Which limit these further units would pass: 'sale', 'item', or none.
local function passedLimit(tally, item, quantity)
  if sale.limit and tally.units + quantity > sale.limit then return 'sale' end
  if item.limit and (tally.bySku[item.sku] or 0) + quantity > item.limit then return 'item' end
end

local function hasLapsedTooOften(tally)
  return sale.maxLapsed and tally.lapsed >= sale.maxLapsed
end

-- `request` is the last four fields of the order's record. The record is joined by hand, since this runs for every purchase.
local function placeOrder(orderId, tally, item, quantityText, retryKey, request)
  local isFree = item.price == '0'
  local orderStatus = isFree and 'paid' or 'pending_payment'
  item.shared = item.shared or table.concat({
    '', item.price, sale.currency, nowText, expiresText, nowText, isFree and nowText or '', '', '', '', '', '',
  }, '\t')
  local record = orderId .. '\t1\t' .. orderStatus .. '\t' .. tally.buyerId .. '\t' .. item.sku .. '\t' .. quantityText
    .. item.shared .. request

  item.everOrdered = '1'
  countUnits(item, tally, orderStatus, tonumber(quantityText))
  indexOrder(tally, orderId, retryKey)
  putOrderRecord(orderId, record, not isFree and expiresText)
  addChange('order.created', record)
  if isFree then addChange('order.paid', record) end
end

local function saveOrder(order, event)
  order.version, order.updatedAt = order.version + 1, nowText
  local record = encode(FIELDS.order, order)
  putOrderRecord(order.id, record, order.status == 'pending_payment' and order.expiresAt)
  addChange(event, record)
end

local function canMove(order, newStatus)
  for _, allowed in ipairs(ORDER_STATUSES[order.status].next) do
    if allowed == newStatus then return true end
  end
  return false
end

local isSettledNoted = false

local function moveOrder(order, newStatus, isLapsed)
  assert(canMove(order, newStatus), 'not a transition of the status table')
  local item, tally, quantity = stockOf(order.sku), tallyOf(order.buyerId), tonumber(order.quantity)
  countUnits(item, tally, order.status, -quantity)
  countUnits(item, tally, newStatus, quantity)
  tally.lapsed = tally.lapsed + (isLapsed and 1 or 0) - (order.lapsed == '1' and 1 or 0)
  if order.status == 'pending_payment' then
    later('ZREM', KEY.deadlines, order.id)
    if not isSettledNoted then later('HSET', KEY.meta, 'settledAt', nowText) end
    isSettledNoted = true
  end
  order.status, order.lapsed, order[newStatus .. 'At'] = newStatus, isLapsed and '1' or '', nowText
  saveOrder(order, 'order.' .. newStatus)
end

-- Up to `count` of a buyer's orders, newest first, from below `beforeId`. It reads what has been committed.
local function orderRecordsOf(tally, count, beforeId)
  local ids, buyerId = {}, tally.buyerId
  local before = beforeId and buyerOrdersMember(buyerId, beforeId)
  if tally.orders > 1 then
    local members = redis.call('ZREVRANGEBYLEX', KEY.buyerOrders, '(' .. (before or buyerId .. '\n'),
      '(' .. buyerId .. '\t', 'LIMIT', 0, count)
    for at, member in ipairs(members) do ids[at] = string.match(member, '\t0*(%d+)$') end
  elseif tally.firstId and (not before or buyerOrdersMember(buyerId, tally.firstId) < before) then
    ids[1] = tally.firstId
  end
  local records = {}
  for _, record in ipairs(#ids > 0 and redis.call('HMGET', KEY.orders, unpack(ids)) or {}) do
    if record then records[#records + 1] = record end
  end
  return records
end

-- The orders that count against a limit: at most a hundred, from among the buyer's latest thousand.
local function idsAgainst(limit, tally, sku)
  local ids, beforeId = {}, nil
  local missing = limit == 'lapsed' and tally.lapsed or limit == 'sale' and tally.units or tally.bySku[sku] or 0
  for _ = 1, 10 do
    local records = missing > 0 and #ids < 100 and orderRecordsOf(tally, 100, beforeId) or {}
    for _, record in ipairs(records) do
      local order = decode(FIELDS.order, record)
      local holdsUnits = ORDER_STATUSES[order.status].counter and (limit == 'sale' or order.sku == sku)
      if #ids < 100 and ((limit == 'lapsed' and order.lapsed == '1') or (limit ~= 'lapsed' and holdsUnits)) then
        ids[#ids + 1] = order.id
        missing = missing - (limit == 'lapsed' and 1 or order.quantity)
      end
      beforeId = order.id
    end
    if #records < 100 then break end
  end
  return table.concat(ids, ',')
end
