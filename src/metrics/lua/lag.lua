#!lua flags=allow-oom
--[[
  How far the background work is behind on a sale. The answer's header holds the backlog.

  Returns  by how many ms the earliest unpaid order is past its time to expire
]]
--- @include sale
return answer(tostring(math.max(0, now - (nextExpiry() or now))))
