#!lua flags=allow-oom
--[[
  Takes a sale to a new epoch, still fenced, and keeps its state if that holds all that MySQL holds. Safe to repeat.

  ARGV[2]  the server
  ARGV[3]  the new epoch
  ARGV[4]  the epoch of MySQL's last flush
  ARGV[5]  its sequence number
  ARGV[6]  its mark
  ARGV[7]  the offset of the sale's clock
  Returns  'kept'; 'cleared', for a rebuild; 'ahead', if kept but MySQL lacks changes that it once had; or 'moved'
]]
--- @include verify-step
--- @include history
--- @include upgrade
local flushedEpoch, storedSeq = tonumber(ARGV[4]), tonumber(ARGV[5])

if meta.format < FORMAT and isWhole() then upgradeSale(storedSeq, ARGV[6]) end

if isWhole() and tonumber(meta.epoch) >= flushedEpoch and passesThrough(storedSeq, ARGV[6]) then
  redis.call('HDEL', KEY.meta, 'verifiedOn')
  redis.call('HSET', KEY.meta, 'epoch', ARGV[3], 'chunks', 0, 'clockOffset', ARGV[7])
  return meta.flushed > storedSeq and 'ahead' or 'kept'
end

redis.call('UNLINK', unpack(KEYS))
redis.call('HSET', KEY.meta, 'epoch', ARGV[3], 'state', 'loading', 'chunks', 0, 'seq', ARGV[5], 'flushed', ARGV[5],
  'mark', ARGV[6], 'flushedMark', ARGV[6], 'format', FORMAT, 'clockOffset', ARGV[7])
return 'cleared'
