#!lua flags=allow-oom
--[[
  Drops the entries that MySQL has committed. If MySQL has another history, it fences the sale. Safe to repeat.

  ARGV[2]  MySQL's epoch
  ARGV[3]  its sequence number
  ARGV[4]  its mark
]]
--- @include fence
--- @include history
local storedSeq, storedMark = tonumber(ARGV[3]), ARGV[4]
if meta.epoch ~= ARGV[2] then return answer() end

if not passesThrough(storedSeq, storedMark) then
  redis.call('HDEL', KEY.meta, 'server')
elseif storedSeq > meta.flushed then
  meta.flushed, meta.flushedMark = storedSeq, storedMark
  redis.call('HSET', KEY.meta, 'flushed', storedSeq, 'flushedMark', storedMark)
  redis.call('XTRIM', KEY.outbox, 'MINID', (storedSeq + 1) .. '-0')
end
return answer()
