--- @include meta
-- Nothing below this line runs on a server where the sale has not been verified.
if not passesFence() then return 'unverified' end

local now, nowText
do
  local time = redis.call('TIME')
  now = time[1] * 1000 + math.floor(time[2] / 1000)
  nowText = tostring(now)
end

local seqAtStart = meta.seq

-- Every script behind the fence returns through this.
local function answer(...)
  return { table.concat({ meta.epoch, meta.seq, meta.flushed, meta.seq - seqAtStart, nowText }, '\t'), ... }
end
