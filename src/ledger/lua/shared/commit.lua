--- @include fence
--- @include unit-of-work
-- Gathers a script's changes, and writes them together with their outbox entry.
-- Defines changes, addChange(), roomInBacklog(), commit().

local changes = {}

local function addChange(tag, record)
  changes[#changes + 1] = tag .. '\t' .. record
end

-- How many more changes may wait for MySQL. The backlog is full at `maxChanges`, or at as many KiB.
local function roomInBacklog(maxChanges)
  return meta.bytes - meta.flushedBytes >= maxChanges * 1024 and 0 or maxChanges - (meta.seq - meta.flushed)
end

-- The entry's number, its slot, and the microsecond and the connection that made it. The slots are a ring in `meta`,
-- which keeps the latest marks for callers whose entry another process has flushed and trimmed.
local function markEntry()
  local slot = ((tonumber(string.match(meta.mark, '%.(%d+)%.')) or 0) + 1) % 2048
  meta.mark = meta.seq .. '.' .. slot .. '.' .. microsecondText .. string.sub(ARGV[1], 1, 8)
  later('HSET', KEY.meta, 'mark', meta.mark)
  later('HSET', KEY.meta, 'mark:' .. slot, meta.mark)
end

-- Gives the changes as the outbox has them.
local function commit()
  if #changes == 0 then return '' end
  meta.seq = meta.seq + #changes
  for _, item in ipairs(changedStock) do
    item.version = item.version + 1
    item.record = encode(FIELDS.stock, item)
  end
  -- Counters go along with the changes that moved them, and are not numbered.
  for _, item in ipairs(changedStock) do addChange('stock', item.record) end
  local entry = table.concat(changes, '\n')
  meta.bytes = meta.bytes + #entry
  later('HSET', KEY.meta, 'bytes', meta.bytes)
  markEntry()
  applyWrites()
  -- The entry's id is its last change's number, and its first field is the number before its first.
  redis.call('XADD', KEY.outbox, meta.seq .. '-0', seqAtStart, entry, 'mark', meta.mark, 'bytes', meta.bytes)
  return entry
end
