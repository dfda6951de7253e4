#!lua flags=allow-oom
--[[
  Drops the entries that MySQL has committed. Safe to repeat.

  ARGV     the epoch of the flush, its last sequence number
]]
--- @include fence
local storedSeq = tonumber(ARGV[3])
if meta.epoch == ARGV[2] and storedSeq > meta.flushed and storedSeq <= meta.seq then
  meta.flushed = storedSeq
  redis.call('HSET', KEY.meta, 'flushed', storedSeq)
  redis.call('XTRIM', KEY.outbox, 'MINID', (storedSeq + 1) .. '-0')
end
return answer()
