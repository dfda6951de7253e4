--- @include meta
-- Defines passesThrough().

-- Whether this server's history passes through a point of MySQL's.
-- All that it has trimmed is part of MySQL's history, since a trim asks this first. Also gives that point's entry.
local function passesThrough(seq, mark)
  if seq > meta.seq then return false end
  if seq < meta.flushed then return true end
  if seq == meta.flushed then return mark == meta.flushedMark end
  local entry = redis.call('XRANGE', KEY.outbox, seq .. '-0', seq .. '-0')[1]
  return entry ~= nil and entry[2][4] == mark, entry
end
