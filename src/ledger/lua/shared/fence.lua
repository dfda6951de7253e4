--- @include meta
-- Nothing below this line runs on a server where the sale has not been verified.
-- Defines now, nowText, microsecondText, seqAtStart, answer(). It may end the script with 'unverified'.
if not passesFence() then return 'unverified' end

-- The sale's time. Only tests write `clockOffset`, so that they need not wait for a deadline.
local now, nowText, microsecondText
do
  local time = redis.call('TIME')
  now = time[1] * 1000 + math.floor(time[2] / 1000) + meta.clockOffset
  nowText, microsecondText = tostring(now), time[1] .. time[2]
end

local seqAtStart, markAtStart = meta.seq, meta.mark

-- Every script behind the fence returns through this.
local function answer(...)
  local header = {
    meta.epoch, meta.seq, meta.flushed, meta.seq - seqAtStart, nowText, meta.bytes - meta.flushedBytes,
    meta.mark, meta.flushedMark, markAtStart, meta.clockOffset,
  }
  return { table.concat(header, '\t'), ... }
end
