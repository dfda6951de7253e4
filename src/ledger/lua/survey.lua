#!lua flags=allow-oom
--[[
  The sweep's look at a sale. It closes the sale when that is due and MySQL has all else.

  ARGV[2]  the stalls that the pulse knows of
  ARGV[3]  the epoch that MySQL has, or '' if the sale may not close
  ARGV[4]  the sequence number that MySQL has
  Returns  when the next order expires or '', how many wait in line, the status, `startsAt`, the room's rules or ''
]]
--- @include sale
--- @include stock-moves
--- @include grace
local expiry = nextExpiry()
local isStored = meta.epoch == ARGV[3] and meta.seq == tonumber(ARGV[4])
if hasEnded and not expiry and meta.waiting == 0 and isStored then
  local settledAt = tonumber(redis.call('HGET', KEY.meta, 'settledAt')) or 0
  local lastActive = math.max(tonumber(sale.endedAt) or tonumber(sale.endsAt), settledAt)
  -- A stall takes nothing from the time for late payments either.
  local seenUpTo, afterGrace = readStalls(ARGV[2])
  if seenUpTo >= afterGrace(lastActive, lastActive + sale.latePaymentSeconds * 1000) then
    later('HSET', KEY.meta, 'state', 'closed')
    giveBackFreeUnits('closed')
    addChange('sale.closed', nowText)
    commit()
  end
end
return answer(expiry and digitsOf(expiry) or '', tostring(meta.waiting), status, sale.startsAt, sale.room)
