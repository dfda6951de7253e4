--- @include fence
--- @include stall-times
-- What the pulse means for a sale's deadlines. Its times are by Redis's own clock, which a moved sale's has left behind.
-- Defines readStalls().

-- `stalls` is as `pulse.ts` writes it. Gives the time up to which every payment has been seen, and a function that says
-- until when to put off what has existed `since` and is due at `dueAt`.
local function readStalls(stalls)
  local graceMs, outageEndedAt, busyEndedAt, waitingSince = string.match(stalls, '(%d+) (%d+) (%d+) (%d*)')
  outageEndedAt, busyEndedAt, waitingSince = tonumber(outageEndedAt), tonumber(busyEndedAt), tonumber(waitingSince)

  local seenUpTo = now
  if waitingSince and now < waitingSince + FROZEN_MS then
    seenUpTo = math.min(now, waitingSince + meta.clockOffset)
  elseif waitingSince then
    busyEndedAt = math.max(busyEndedAt, waitingSince + FROZEN_MS)
  end

  return seenUpTo, function(since, dueAt)
    local afterOutage = since <= outageEndedAt and outageEndedAt + graceMs or 0
    local afterBusy = since <= busyEndedAt and math.min(busyEndedAt + graceMs, dueAt + MAX_BUSY_DELAY_MS) or 0
    return math.max(dueAt, afterOutage, afterBusy)
  end
end
