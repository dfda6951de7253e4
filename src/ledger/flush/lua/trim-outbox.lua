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

local isSameHistory, entry = passesThrough(storedSeq, storedMark)
if not isSameHistory then
  redis.call('HDEL', KEY.meta, 'verifiedOn')
elseif storedSeq > meta.flushed then
  meta.flushed, meta.flushedMark, meta.flushedBytes = storedSeq, storedMark, entry[2][6]
  redis.call('HSET', KEY.meta, 'flushed', storedSeq, 'flushedMark', storedMark, 'flushedBytes', meta.flushedBytes)
  redis.call('XTRIM', KEY.outbox, 'MINID', (storedSeq + 1) .. '-0')
end
return answer()
