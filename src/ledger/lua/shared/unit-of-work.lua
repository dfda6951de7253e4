--- @include record-codec
--- @include meta
-- Stock, tallies and orders, read once and changed in memory. Redis does not undo a script that fails halfway,
-- so nothing is written before applyWrites().
-- Defines later(), changedStock, decodeStock(), stockOf(), poolOf(), allStock(), touchStock(), freeUnits(),
-- tallies, tallyOf(), preloadTallies(), unitsHeldBy(), countUnits(), buyerOrdersMember(), idsByRetryKey, orderRecordOf(),
-- putOrderRecord(), indexOrder(), lineSkuOf(), lineMember(), countWaiting(), applyWrites().

-- Arguments for one command on one key.
local writes, writeOrder = {}, {}

local function argumentsOf(command, key)
  local name = command .. key
  local write = writes[name]
  if not write then
    write = { command = command, key = key }
    writes[name] = write
    writeOrder[#writeOrder + 1] = write
  end
  return write
end

local function later(command, key, first, second)
  local write = argumentsOf(command, key)
  local count = #write
  write[count + 1] = first
  write[count + 2] = second
end

local function isWritten(key)
  for _, write in ipairs(writeOrder) do
    if write.key == key and #write > 0 then return true end
  end
end

local stockBySku, changedStock = {}, {}

local function decodeStock(record)
  local item = decode(FIELDS.stock, record)
  item.total, item.reserved = tonumber(item.total), tonumber(item.reserved)
  item.sold, item.waiting = tonumber(item.sold), tonumber(item.waiting)
  item.limit = tonumber(item.limitPerBuyer)
  item.opensAt, item.closesAt = tonumber(item.slotStartsAt) or 0, tonumber(item.slotEndsAt) or math.huge
  stockBySku[item.sku] = item
  return item
end

-- False if there is no such item.
local function stockOf(sku)
  if stockBySku[sku] == nil then
    local record = redis.call('HGET', KEY.stock, sku)
    stockBySku[sku] = record and decodeStock(record)
  end
  return stockBySku[sku]
end

-- The item that holds this one's counters: the owner of the stock that it shares, or else itself.
local function poolOf(item)
  return item.stockOf == '' and item or stockOf(item.stockOf)
end

local function allStock()
  local items = {}
  for at, record in ipairs(redis.call('HVALS', KEY.stock)) do items[at] = stockBySku[firstField(record)] or decodeStock(record) end
  return items
end

local function touchStock(item)
  if not item.isChanged then
    item.isChanged = true
    changedStock[#changedStock + 1] = item
  end
end

local function freeUnits(item)
  local pool = poolOf(item)
  return pool.total - pool.reserved - pool.sold
end

-- A tally's record: units held, lapsed orders, all orders, the first order's id, then each SKU with its units held.
local tallies, changedTallies = {}, {}

local function decodeTally(buyerId, record)
  local tally = { buyerId = buyerId, units = 0, lapsed = 0, orders = 0, firstId = false, bySku = {}, isChanged = false }
  if record then
    local values = split(record, '\t')
    tally.units, tally.lapsed, tally.orders = tonumber(values[1]), tonumber(values[2]), tonumber(values[3])
    tally.firstId = values[4]
    for at = 5, #values, 2 do tally.bySku[values[at]] = tonumber(values[at + 1]) end
  end
  tallies[buyerId] = tally
  return tally
end

local function tallyOf(buyerId)
  return tallies[buyerId] or decodeTally(buyerId, redis.call('HGET', KEY.buyers, buyerId))
end

local function preloadTallies(buyerIds)
  if #buyerIds == 0 then return end
  local records = redis.call('HMGET', KEY.buyers, unpack(buyerIds))
  for at = 1, #buyerIds do decodeTally(buyerIds[at], records[at]) end
end

-- Lua turns a number into text through sprintf, which is slow enough to show in a batch.
local SMALL_NUMBERS = { [0] = '0', '1', '2', '3' }

local function encodeTally(tally)
  local record = (SMALL_NUMBERS[tally.units] or tally.units) .. '\t' .. (SMALL_NUMBERS[tally.lapsed] or tally.lapsed)
    .. '\t' .. (SMALL_NUMBERS[tally.orders] or tally.orders) .. '\t' .. tally.firstId
  for sku, units in pairs(tally.bySku) do
    if units ~= 0 then record = record .. '\t' .. sku .. '\t' .. (SMALL_NUMBERS[units] or units) end
  end
  return record
end

-- Returned units count against neither the stock nor the limits.
local function unitsHeldBy(order)
  return order.quantity - (tonumber(order.returnedPart) or 0)
end

-- Adds an order's units to the counter of its status and to its buyer's tally, or takes them off if `units` is negative.
local function countUnits(item, tally, status, units)
  local counter = ORDER_STATUSES[status].counter
  if counter then
    local pool = poolOf(item)
    pool[counter] = pool[counter] + units
    touchStock(pool)
    if counter == 'reserved' then meta.reserved = meta.reserved + units end
    tally.units = tally.units + units
    tally.bySku[item.sku] = (tally.bySku[item.sku] or 0) + units
  end
  if not tally.isChanged then
    tally.isChanged = true
    changedTallies[#changedTallies + 1] = tally
  end
end

local function buyerOrdersMember(buyerId, orderId)
  return buyerId .. '\t' .. string.rep('0', 19 - #orderId) .. orderId
end

local orderRecords, idsByRetryKey, newWinners = {}, {}, {}
local orderWrites, deadlineWrites = argumentsOf('HSET', KEY.orders), argumentsOf('ZADD', KEY.deadlines)

local function orderRecordOf(orderId)
  return orderRecords[orderId] or redis.call('HGET', KEY.orders, orderId)
end

-- `deadline` is given while the order is unpaid.
local function putOrderRecord(orderId, record, deadline)
  orderRecords[orderId] = record
  local count = #orderWrites
  orderWrites[count + 1], orderWrites[count + 2] = orderId, record
  if deadline then
    count = #deadlineWrites
    deadlineWrites[count + 1], deadlineWrites[count + 2] = deadline, orderId
  end
end

-- Most buyers have one order, and their tally leads to it. Only further ones cost an index entry.
local function indexOrder(tally, orderId, retryKey)
  local buyerId = tally.buyerId
  if tally.orders == 0 then
    tally.firstId = orderId
    newWinners[#newWinners + 1] = buyerId
  else
    if tally.orders == 1 then later('ZADD', KEY.buyerOrders, '0', buyerOrdersMember(buyerId, tally.firstId)) end
    later('ZADD', KEY.buyerOrders, '0', buyerOrdersMember(buyerId, orderId))
    if retryKey ~= '' then
      idsByRetryKey[buyerId .. '\t' .. retryKey] = orderId
      later('HSET', KEY.retryKeys, buyerId .. '\t' .. retryKey, orderId)
    end
  end
  tally.orders = tally.orders + 1
  meta.orders = meta.orders + 1
end

local function lineSkuOf(entry)
  return entry.lineSku ~= '' and entry.lineSku or entry.sku
end

local function lineMember(entry)
  return lineSkuOf(entry) .. '\t' .. entry.place .. '\t' .. entry.buyerId
end

local function countWaiting(entry, count)
  local item = stockOf(lineSkuOf(entry))
  item.waiting = item.waiting + count
  touchStock(item)
  meta.waiting = meta.waiting + count
end

local function applyWrites()
  for _, item in ipairs(changedStock) do
    later('HSET', KEY.stock, item.sku, item.record or encode(FIELDS.stock, item))
  end
  local tallyWrites = argumentsOf('HSET', KEY.buyers)
  for at, tally in ipairs(changedTallies) do
    tallyWrites[2 * at - 1], tallyWrites[2 * at] = tally.buyerId, encodeTally(tally)
  end
  if #newWinners > 0 then later('RPUSH', KEY.winners, table.concat(newWinners, '\n')) end
  for _, name in ipairs({ 'orders', 'buyers', 'buyerOrders', 'retryKeys', 'winners', 'payments', 'adjustments', 'entries', 'people', 'owners' }) do
    if not string.find(meta.grown, name .. ' ', 1, true) and isWritten(KEY[name]) then meta.grown = meta.grown .. name .. ' ' end
  end
  for _, name in ipairs({ 'seq', 'orders', 'items', 'waiting', 'reserved', 'grown' }) do later('HSET', KEY.meta, name, meta[name]) end

  for _, write in ipairs(writeOrder) do
    -- unpack() takes only a few thousand. The number is even, so that no pair is parted.
    for from = 1, #write, 4000 do redis.call(write.command, write.key, unpack(write, from, math.min(from + 3999, #write))) end
  end
end
