--- @include sale
-- Making and moving orders.
-- Defines decodeOrder(), orderOf(), addOrder(), newOrder(), placeOrder(), saveOrder(), moveOrder(), orderRecordsOf().

local expiresText = tostring(now + sale.paymentWindowSeconds * 1000)

-- For a record as Redis has it. Its values are kept, so that saveOrder can tell which have changed.
local function decodeOrder(record)
  local order, values = decode(FIELDS.order, record)
  order.valuesAsRead = values
  return order
end

local function orderOf(orderId)
  local record = orderRecordOf(orderId)
  return record and decodeOrder(record)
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

-- What every new order starts with, be it bought alone, in a cart or from the line.
local function newOrder(id, buyerId, sku, quantity, unitPrice, isFree)
  return {
    id = id, version = 1, status = isFree and 'paid' or 'pending_payment', buyerId = buyerId, sku = sku,
    quantity = quantity, unitPrice = unitPrice, currency = sale.currency, createdAt = nowText, expiresAt = expiresText,
    updatedAt = nowText, paidAt = isFree and nowText, test = sale.test,
  }
end

-- Encoding each purchase's order would be slow. So one is encoded for each price, and cut where purchases differ.
local piecesByPrice = {}

local function piecesAt(price)
  local CUT = '\n'
  local order = newOrder(CUT, CUT, CUT, CUT, price, price == '0')
  order.fromLine, order.metadata = CUT, CUT
  piecesByPrice[price] = split(encode(FIELDS.order, order), CUT)
  return piecesByPrice[price]
end

-- `request` is the order's fields from `fromLine` to `metadata`.
local function placeOrder(orderId, tally, item, quantityText, retryKey, request)
  local pieces = piecesByPrice[item.price] or piecesAt(item.price)
  local record = orderId .. pieces[2] .. tally.buyerId .. pieces[3] .. item.sku .. pieces[4] .. quantityText .. pieces[5]
    .. request .. pieces[7]
  addOrder(orderId, record, item.price == '0', tally, item, tonumber(quantityText), retryKey)
end

-- The change names the fields that differ from what was read, so that the flush need not write the others.
local function saveOrder(order, event)
  order.version, order.updatedAt = order.version + 1, nowText
  local tag, names, before = event, FIELDS.order.names, order.valuesAsRead
  for at = 1, before and #names or 0 do
    if (order[names[at]] or '') ~= (before[at] or '') then tag = tag .. ' ' .. names[at] end
  end
  order.valuesAsRead = nil
  local record = encode(FIELDS.order, order)
  putOrderRecord(order.id, record, order.status == 'pending_payment' and order.expiresAt)
  addChange(tag, record)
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
  local item, tally, quantity = stockOf(order.sku), tallyOf(order.buyerId), unitsHeldBy(order)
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
