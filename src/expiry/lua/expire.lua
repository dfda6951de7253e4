#!lua flags=allow-oom
--[[
  Expires up to 500 orders whose deadline has come, and returns their units. Safe to repeat, and from any process.

  Returns  when to call again or '', and by how many ms the first of these orders was overdue or ''
]]
--- @include orders
local graceUntil = tonumber(redis.call('HGET', KEY.meta, 'graceUntil')) or 0
if now < graceUntil then return answer(tostring(graceUntil), '') end

local ids = redis.call('ZRANGEBYSCORE', KEY.deadlines, '-inf', nowText, 'LIMIT', 0, 500)
local due, buyerIds, strays = {}, {}, {}
for at, record in ipairs(#ids > 0 and redis.call('HMGET', KEY.orders, unpack(ids)) or {}) do
  local order = record and decode(FIELDS.order, record)
  if order and order.status == 'pending_payment' then
    due[#due + 1], buyerIds[#due + 1] = order, order.buyerId
  else
    strays[#strays + 1] = ids[at]
  end
end

preloadTallies(buyerIds)
for _, order in ipairs(due) do moveOrder(order, 'expired', true) end
commit()
-- Only tampering leaves a deadline without its order, but one would be first in the set for good.
if #strays > 0 then redis.call('ZREM', KEY.deadlines, unpack(strays)) end

return answer(redis.call('ZRANGE', KEY.deadlines, 0, 0, 'WITHSCORES')[2] or '', due[1] and tostring(now - due[1].expiresAt) or '')
