--- @include layout
-- Reads the sale's meta hash, and which server this is.
-- Defines meta, server, isInfoHidden, isWhole(), passesFence(). It may end the script with an error, if the sale is of a newer format.

local meta
do
  local values = redis.call('HMGET', KEY.meta, 'verifiedOn', 'epoch', 'state', 'seq', 'flushed', 'orders', 'items',
    'waiting', 'rules', 'leasedStatus', 'leasedUntil', 'reserved', 'grown', 'format', 'mark', 'flushedMark', 'bytes', 'flushedBytes',
    'clockOffset')
  meta = {
    verifiedOn = values[1],
    epoch = values[2] or '0',
    -- 'loading', then 'open', then 'closed'.
    state = values[3],
    seq = tonumber(values[4]) or 0,
    flushed = tonumber(values[5]) or 0,
    orders = tonumber(values[6]) or 0,
    items = tonumber(values[7]) or 0,
    waiting = tonumber(values[8]) or 0,
    rules = values[9],
    leasedStatus = values[10],
    leasedUntil = tonumber(values[11]) or 0,
    reserved = tonumber(values[12]) or 0,
    -- The names of the keys that only ever grow, and have been written.
    grown = values[13] or '',
    format = tonumber(values[14]) or 0,
    mark = values[15] or '',
    flushedMark = values[16] or '',
    -- Of all outbox entries so far, and of those that were trimmed.
    bytes = tonumber(values[17]) or 0,
    flushedBytes = tonumber(values[18]) or 0,
    clockOffset = tonumber(values[19]) or 0,
  }
end
-- Stops a process that was frozen while a later release took over.
if meta.format > FORMAT then return redis.error_reply('NEWER the sale has a newer format than this release knows') end

-- The replication id changes with every restart and failover. It is nil on a replica.
-- Where INFO is hidden, the caller's connection stands in for it, so each new connection is verified.
local server, isInfoHidden
do
  local info = redis.pcall('INFO', 'replication')
  isInfoHidden = type(info) ~= 'string'
  if isInfoHidden then
    server = 'connection:' .. ARGV[1]
  elseif string.find(info, 'role:master', 1, true) then
    local _, last = string.find(info, 'master_replid:', 1, true)
    server = string.sub(info, last + 1, last + 40)
  end
end

-- Whether the sale is fully loaded, and no key that must be there was evicted or deleted.
local function isWhole()
  if not meta.state or meta.state == 'loading' then return false end
  local needed = { KEY.meta }
  for name in string.gmatch(meta.grown, '%a+') do needed[#needed + 1] = KEY[name] end
  if meta.items > 0 then needed[#needed + 1], needed[#needed + 2] = KEY.items, KEY.stock end
  if meta.reserved > 0 then needed[#needed + 1] = KEY.deadlines end
  if meta.waiting > 0 then needed[#needed + 1] = KEY.line end
  if meta.seq > meta.flushed then needed[#needed + 1] = KEY.outbox end
  return redis.call('EXISTS', unpack(needed)) == #needed
end

local function passesFence()
  if not server or not meta.verifiedOn then return false end
  local isVerified = meta.verifiedOn == server or (isInfoHidden and redis.call('HEXISTS', KEY.meta, server) == 1)
  return isVerified and isWhole()
end
