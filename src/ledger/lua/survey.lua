#!lua flags=allow-oom
--[[
  The sweep's look at a sale. It closes the sale when that is due and MySQL has all else.

  ARGV[2]  for how many ms nothing may expire or close
  ARGV[3]  the epoch that MySQL has, or '' if the sale may not close
  ARGV[4]  the sequence number that MySQL has
  Returns  when the next order expires or '', how many wait in line, the status, `startsAt`, the room's rules or ''
]]
--- @include sale
--- @include stock-moves
local graceMs = tonumber(ARGV[2])
local times = redis.call('HMGET', KEY.meta, 'graceUntil', 'settledAt')
local graceUntil = tonumber(times[1]) or 0
if graceMs > 0 and now + graceMs > graceUntil then
  graceUntil = now + graceMs
  redis.call('HSET', KEY.meta, 'graceUntil', graceUntil)
end

local expiry = nextExpiry()
local isStored = meta.epoch == ARGV[3] and meta.seq == tonumber(ARGV[4])
if hasEnded and not expiry and meta.waiting == 0 and isStored then
  local lastActive = math.max(tonumber(sale.endedAt) or tonumber(sale.endsAt), tonumber(times[2]) or 0)
  if now >= math.max(lastActive + sale.latePaymentSeconds * 1000, graceUntil) then
    later('HSET', KEY.meta, 'state', 'closed')
    giveBackFreeUnits('closed')
    addChange('sale.closed', nowText)
    commit()
  end
end
return answer(expiry and digitsOf(math.max(expiry, graceUntil)) or '', tostring(meta.waiting), status, sale.startsAt, sale.room)
