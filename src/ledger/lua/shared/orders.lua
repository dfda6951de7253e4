--- @include sale
-- Making and moving orders.

local expiresText = tostring(now + sale.paymentWindowSeconds * 1000)
-- What follows `metadata` in a new order: nothing, unless the sale is a test.
local addedFields = sale.test == '1' and string.sub(encode(FIELDS.order, { test = '1' }), FIELDS.order.width) or ''

local function orderOf(orderId)
  local record = orderRecordOf(orderId)
  return record and decode(FIELDS.order, record)
end

local function addOrder(orderId, record, isFree, tally, item, quantity, retryKey)
  if item.everOrdered ~= '1' then
    item.everOrdered, poolOf(item).everOrdered = '1', '1'
    touchStock(item)
  end
  countUnits(item, tally, isFree and 'paid' or 'pending_payment', quantity)
  indexOrder(tally, orderId, retryKey)
  putOrderRecord(orderId, record, not isFree and expiresText)
  addChange('order.created', record)
  if isFree then addChange('order.paid', record) end
end

-- `request` is the order's fields from `fromLine` to `metadata`. The record is joined by hand, since this runs for every purchase.
local function placeOrder(orderId, tally, item, quantityText, retryKey, request)
  local isFree = item.price == '0'
  item.joined = item.joined or table.concat({
    '', item.price, sale.currency, nowText, expiresText, nowText, isFree and nowText or '', '', '', '', '', '',
  }, '\t')
  local record = orderId .. (isFree and '\t1\tpaid\t' or '\t1\tpending_payment\t') .. tally.buyerId .. '\t' .. item.sku
    .. '\t' .. quantityText .. item.joined .. request .. addedFields
  addOrder(orderId, record, isFree, tally, item, tonumber(quantityText), retryKey)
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
