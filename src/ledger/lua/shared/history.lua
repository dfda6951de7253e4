--- @include meta
-- Whether this server's history passes through a point of MySQL's.
-- All that it has trimmed is part of MySQL's history, since a trim asks this first.
local function passesThrough(seq, mark)
  if seq > meta.seq then return false end
  local own = ''
  if seq == meta.flushed then
    own = meta.flushedMark
  elseif seq > meta.flushed then
    local entry = redis.call('XRANGE', KEY.outbox, seq .. '-0', seq .. '-0')[1]
    if not entry then return false end
    own = entry[2][4] or ''
  end
  return own == mark or own == '' or mark == ''
end
