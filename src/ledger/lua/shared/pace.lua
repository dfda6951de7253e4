--- @include unit-of-work
-- The orders that the line has made lately, as `time:count` in the meta hash.
-- Defines recentLineOrders(), saveLineOrders().

-- Those of the 1,000 ms up to `nowMs`, how many they are, and in how many ms the oldest no longer counts.
local function recentLineOrders(nowMs)
  local recent, count, oldestMs = {}, 0, nowMs
  for atMs, made in string.gmatch(redis.call('HGET', KEY.meta, 'paced') or '', '(%d+):(%d+)') do
    if nowMs - atMs <= 1000 then
      recent[#recent + 1], count, oldestMs = atMs .. ':' .. made, count + made, math.min(oldestMs, tonumber(atMs))
    end
  end
  return recent, count, oldestMs + 1001 - nowMs
end

local function saveLineOrders(recent)
  later('HSET', KEY.meta, 'paced', table.concat(recent, ' '))
end
