#!lua
--[[
  Loads one chunk of a rebuild. Counters, tallies, deadlines and the line follow from the orders and entries. Safe to repeat.

  ARGV[2]  the server
  ARGV[3]  the epoch
  ARGV[4]  the chunk's number, from 1
  ARGV[5]  the kind of record
  ARGV[6]  the records
  Returns  'loaded' or 'moved'
]]
--- @include verify-step
--- @include pace
local chunk, kind, records = tonumber(ARGV[4]), ARGV[5], split(ARGV[6], '\n')
local progress = redis.call('HMGET', KEY.meta, 'chunks', 'settledAt')
if meta.epoch ~= ARGV[3] or meta.state ~= 'loading' or chunk > progress[1] + 1 then return 'moved' end
if chunk <= tonumber(progress[1]) then return 'loaded' end

local settledAt = tonumber(progress[2]) or 0
local nowMs = redis.call('TIME')[1] * 1000 + meta.clockOffset
local lineOrders = recentLineOrders(nowMs)
local payments = {}
local loaders = {}

function loaders.sale(record)
  later('HSET', KEY.meta, 'definition', record)
  later('HSET', KEY.meta, 'rules', rulesOf(record))
end

function loaders.item(record)
  later('HSET', KEY.items, firstField(record), record)
end

function loaders.stock(record)
  local item = decodeStock(record)
  item.reserved, item.sold, item.waiting = 0, 0, 0
  touchStock(item)
  meta.items = meta.items + 1
end

function loaders.order(record)
  local order = decode(FIELDS.order, record)
  local tally = tallyOf(order.buyerId)
  countUnits(stockOf(order.sku), tally, order.status, unitsHeldBy(order))
  if order.lapsed == '1' then tally.lapsed = tally.lapsed + 1 end
  indexOrder(tally, order.id, order.retryKey)
  putOrderRecord(order.id, record, order.status == 'pending_payment' and order.expiresAt)
  if order.fromLine == '1' and nowMs - order.createdAt <= 1000 then lineOrders[#lineOrders + 1] = order.createdAt .. ':1' end
  settledAt = math.max(settledAt, tonumber(order.expiredAt) or tonumber(order.paidAt) or tonumber(order.cancelledAt) or 0)
end

function loaders.payment(record)
  local orderId = decode(FIELDS.payment, record).orderId
  local earlier = payments[orderId] or redis.call('HGET', KEY.payments, orderId)
  payments[orderId] = earlier and earlier .. '\n' .. record or record
  later('HSET', KEY.payments, orderId, payments[orderId])
end

function loaders.adjustment(record)
  later('HSET', KEY.adjustments, firstField(record), record)
end

function loaders.entry(record)
  local entry = decode(FIELDS.entry, record)
  later('HSET', KEY.entries, entry.buyerId, record)
  if entry.state == 'waiting' then
    later('ZADD', KEY.line, '0', lineMember(entry))
    countWaiting(entry, 1)
  end
end

function loaders.person(record)
  local person = decode(FIELDS.person, record)
  later('HSET', KEY.people, person.buyerId, record)
  for _, digest in ipairs(split(person.digests, ' ')) do later('HSET', KEY.owners, digest, person.buyerId) end
end

for _, record in ipairs(records) do loaders[kind](record) end
later('HSET', KEY.meta, 'chunks', chunk)
later('HSET', KEY.meta, 'settledAt', settledAt)
if #lineOrders > 0 then saveLineOrders(lineOrders) end
applyWrites()
return 'loaded'
