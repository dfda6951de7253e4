--- @include meta
-- Whether this server's history passes through a point of MySQL's.
-- All that it has trimmed is part of MySQL's history, since a trim asks this first. Also gives that point's entry.
local function passesThrough(seq, mark)
  if seq > meta.seq then return false end
  local own, entry = '', nil
  if seq == meta.flushed then
    own = meta.flushedMark
  elseif seq > meta.flushed then
    entry = redis.call('XRANGE', KEY.outbox, seq .. '-0', seq .. '-0')[1]
    if not entry then return false end
    own = entry[2][4] or ''
  end
  return own == mark or own == '' or mark == '', entry
end
