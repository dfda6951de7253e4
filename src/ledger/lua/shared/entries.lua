--- @include sale
-- The line. Its members sort by SKU, then by place.
-- Defines entryRecords, entryOf(), saveEntry(), leaveLine(), loseEntry(), isWaiting(), firstInLine(), shownEntry(),
-- takeOutOfLine().

-- Those that this script has saved, or has read ahead. False for a buyer who has none.
local entryRecords = {}

local function entryOf(buyerId)
  local record = entryRecords[buyerId]
  if record == nil then record = redis.call('HGET', KEY.entries, buyerId) end
  return record and decode(FIELDS.entry, record)
end

local function saveEntry(entry)
  entry.updatedAt = nowText
  local record = encode(FIELDS.entry, entry)
  entryRecords[entry.buyerId] = record
  later('HSET', KEY.entries, entry.buyerId, record)
  addChange('entry', record)
end

local function leaveLine(entry, state)
  later('ZREM', KEY.line, lineMember(entry))
  countWaiting(entry, -1)
  entry.state = state
  saveEntry(entry)
end

-- The reason is one of LOSS_REASONS in records.ts. The feed and the buyer's inbox get it.
local function loseEntry(entry, reason)
  entry.lossReason = reason
  leaveLine(entry, 'lost')
  addChange('entry.lost', table.concat({ entry.buyerId, entry.sku, reason, nowText, sale.test }, '\t'))
end

-- A line that is over is released a part at a time, but all of its entries count as lost at once.
local function isWaiting(entry)
  return entry.state == 'waiting' and isLineOpen(stockOf(lineSkuOf(entry)))
end

-- The first buyers in a SKU's line, or in any line if `sku` is empty.
local function firstInLine(sku, count)
  local from, to = '-', '+'
  if sku ~= '' then from, to = '(' .. sku .. '\t', '(' .. sku .. '\n' end
  local buyerIds = redis.call('ZRANGEBYLEX', KEY.line, from, to, 'LIMIT', 0, count)
  for at, member in ipairs(buyerIds) do buyerIds[at] = split(member, '\t')[3] end
  return buyerIds
end

-- An entry and its position, as its buyer may see them. It reads what has been committed.
local function shownEntry(entry)
  local position = ''
  if entry.state == 'waiting' and not isWaiting(entry) then
    entry.state, entry.lossReason = 'lost', 'ended'
  elseif entry.state == 'waiting' and hasStarted then
    local others = redis.call('ZLEXCOUNT', KEY.line, '-', '(' .. lineSkuOf(entry) .. '\t')
    position = tostring(redis.call('ZRANK', KEY.line, lineMember(entry)) - others + 1)
  end
  return encode(FIELDS.entry, entry), position
end

-- Ends a buyer's entry if it is waiting: as lost if there is a reason, and else as withdrawn. It commits, and gives the
-- entry as shown, or nothing if there is none.
local function takeOutOfLine(buyerId, lossReason)
  local entry = entryOf(buyerId)
  if not entry then return end
  if isWaiting(entry) then
    -- A draw that has been published never changes.
    if not hasStarted then entry.drawSku, entry.drawRank = '', '' end
    if lossReason then loseEntry(entry, lossReason) else leaveLine(entry, 'withdrawn') end
    commit()
  end
  return shownEntry(entry)
end
