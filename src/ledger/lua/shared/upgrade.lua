--- @include record-codec
--- @include meta
-- Defines upgradeSale, which migrates the keys of a sale of format 1 or 2. It is part of the verify and not of the boot,
-- because a replica or a snapshot can bring such keys back later.

-- Those formats marked the restock of a single order on its payment alone. Gives the orders' new records, by id.
local function markRestockedOrders()
  local marked, cursor = {}, '0'
  repeat
    local page = redis.call('HSCAN', KEY.payments, cursor, 'COUNT', 1000)
    cursor = page[1]
    for at = 2, #page[2], 2 do
      local records = page[2][at]
      for _, record in ipairs(string.find(records, '\trefund', 1, true) and split(records, '\n') or {}) do
        local payment = decode(FIELDS.payment, record)
        local stored = payment.restocked == '1' and redis.call('HGET', KEY.orders, payment.orderId)
        if stored then
          local order = decode(FIELDS.order, stored)
          order.backOnSale = '1'
          marked[order.id] = encode(FIELDS.order, order)
          redis.call('HSET', KEY.orders, order.id, marked[order.id])
        end
      end
    end
  until cursor == '0'
  return marked
end

-- MySQL's migration marks only what was flushed. So an outbox entry that names a marked order ends on its new record.
local function withMarkedOrders(changes, marked)
  local lines, isAdded = { changes }, {}
  for id in string.gmatch(next(marked) and changes or '', '\t(%d+)') do
    if marked[id] and not isAdded[id] then lines[#lines + 1], isAdded[id] = 'order\t' .. marked[id], true end
  end
  return table.concat(lines, '\n')
end

-- `storedSeq` and `storedMark` are those of MySQL's last flush.
local function upgradeSale(storedSeq, storedMark)
  -- Format 1 wrote no marks, and left those of format 2 behind as it moved the numbers on. MySQL's migration fills in the same.
  local function markOf(seq, mark)
    local filledIn = seq == 0 and '' or seq .. '.0.0'
    if not mark or tonumber(string.match(mark, '^%d+')) ~= seq then mark = filledIn end
    local isUnknown = mark == filledIn or storedMark == filledIn
    return seq == storedSeq and isUnknown and storedMark or mark
  end

  meta.flushedMark = markOf(meta.flushed, meta.flushedMark)
  meta.mark, meta.bytes, meta.flushedBytes = meta.flushedMark, 0, 0
  local marked = markRestockedOrders()
  local entries = redis.call('XRANGE', KEY.outbox, (meta.flushed + 1) .. '-0', '+')
  redis.call('UNLINK', KEY.outbox)
  for _, entry in ipairs(entries) do
    local id, afterSeq, changes = entry[1], entry[2][1], withMarkedOrders(entry[2][2], marked)
    meta.mark, meta.bytes = markOf(tonumber(string.match(id, '^%d+')), entry[2][4]), meta.bytes + #changes
    redis.call('XADD', KEY.outbox, id, afterSeq, changes, 'mark', meta.mark, 'bytes', meta.bytes)
  end
  redis.call('HSET', KEY.meta, 'format', FORMAT, 'mark', meta.mark, 'flushedMark', meta.flushedMark,
    'bytes', meta.bytes, 'flushedBytes', 0)
  if meta.seq > 0 then redis.call('HSET', KEY.meta, 'mark:' .. string.match(meta.mark, '%.(%d+)%.'), meta.mark) end
  -- The fence of both formats needs this field, so their scripts refuse from here on.
  redis.call('HDEL', KEY.meta, 'server')
end
