#!lua flags=allow-oom
--[[
  Expires up to 500 orders or 512 KiB whose deadline and payment grace have passed, in whole carts, and returns their units. A cart with a held order is
  put off until that hold ends. Safe to repeat, and from any process.

  ARGV[2]  when the caller looked for holds. What fell due later is left
  ARGV[3]  'none' if no order is held. Otherwise a line of `id \t end of its hold` for each order that the caller has looked up
  Returns  when to call again or '', by how many ms the first of these orders was overdue or '', and lines with the ids
           that must be looked up first
]]
--- @include carts
local MAX_ORDERS, MAX_BYTES = 500, 512 * 1024

local graceUntil = tonumber(redis.call('HGET', KEY.meta, 'graceUntil')) or 0
if now < graceUntil then return answer(tostring(graceUntil), '', '') end

-- Holds know no sale, so their times are by Redis's own clock.
local dueBy = math.min(now, ARGV[2] + meta.clockOffset)
local holds = ARGV[3] ~= 'none' and {}
for id, untilMs in string.gmatch(ARGV[3], '(%d+)\t(%d+)') do holds[id] = untilMs + meta.clockOffset end

-- Nil if one of its orders has not been looked up.
local function heldUntil(cart)
  local latest = 0
  for _, order in ipairs(cart) do
    if not holds[order.id] then return nil end
    latest = math.max(latest, holds[order.id])
  end
  return latest
end

local ids = redis.call('ZRANGEBYSCORE', KEY.deadlines, '-inf', dueBy - paymentGraceMs, 'LIMIT', 0, MAX_ORDERS)
local due, buyerIds, strays, unknown, putOff = {}, {}, {}, {}, {}
local orderCount, bytes, seenCarts = 0, 0, {}
for _, id in ipairs(ids) do
  if bytes > MAX_BYTES then break end
  local record = orderRecordOf(id)
  local order = record and decodeOrder(record)
  if not order or order.status ~= 'pending_payment' then
    strays[#strays + 1] = id
  elseif not seenCarts[order.cartId] then
    if order.cartId ~= '' then seenCarts[order.cartId] = true end
    local cart = cartOf(order)
    orderCount, bytes = orderCount + #cart, bytes + #record * #cart
    if orderCount > MAX_ORDERS then break end
    local untilMs = not holds and 0 or heldUntil(cart)
    if not untilMs then
      for _, mate in ipairs(cart) do unknown[#unknown + 1] = mate.id end
    elseif untilMs > dueBy then
      for _, mate in ipairs(cart) do putOff[#putOff + 1], putOff[#putOff + 2] = untilMs - paymentGraceMs, mate.id end
    else
      due[#due + 1], buyerIds[#due + 1] = cart, order.buyerId
    end
  end
end

preloadTallies(buyerIds)
for _, cart in ipairs(due) do moveCart(cart, 'expired', true) end
commit()
-- The order keeps its `expiresAt`. A rebuild goes back to that, and the hold is then found again.
if #putOff > 0 then redis.call('ZADD', KEY.deadlines, unpack(putOff)) end
-- Only tampering leaves a deadline without its order, but one would be first in the set for good.
if #strays > 0 then redis.call('ZREM', KEY.deadlines, unpack(strays)) end

local expiry, lagMs = nextExpiry(), due[1] and now - due[1][1].expiresAt - paymentGraceMs
return answer(expiry and digitsOf(expiry) or '', lagMs and tostring(lagMs) or '', table.concat(unknown, '\n'))
