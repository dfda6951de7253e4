#!lua flags=allow-oom
--[[
  Expires up to 500 orders or 512 KiB whose deadline and payment grace have passed, in whole carts, and returns their units. A cart that is
  held, or has lived through a stall whose grace is running, is put off. Safe to repeat, and from any process.

  ARGV[2]  the stalls that the pulse knows of
  ARGV[3]  when the caller looked for holds. What fell due later is left
  ARGV[4]  'none' if no order is held. Otherwise a line of `id \t end of its hold` for each order that the caller has looked up
  Returns  when to call again or '', by how many ms the first of these orders was overdue or '', and lines with the ids
           that must be looked up first
]]
--- @include carts
--- @include grace
local MAX_ORDERS, MAX_BYTES = 500, 512 * 1024
local MIN_RECHECK_MS, MAX_RECHECK_MS = 500, 30 * 1000

local seenUpTo, afterGrace = readStalls(ARGV[2])
local dueBy = math.min(seenUpTo, ARGV[3] + meta.clockOffset)
local holds = ARGV[4] ~= 'none' and {}
for id, untilMs in string.gmatch(ARGV[4], '(%d+)\t(%d+)') do holds[id] = tonumber(untilMs) end

-- Nil if one of its orders has not been looked up.
local function heldUntil(cart)
  local latest = 0
  for _, order in ipairs(cart) do
    if not holds[order.id] then return nil end
    latest = math.max(latest, holds[order.id])
  end
  return latest
end

-- When the cart may expire, or must be looked at again. Nil if its holds must be looked up first.
local function expiryOf(cart)
  local dueAt = cart[1].expiresAt + paymentGraceMs
  local graceEnd = afterGrace(tonumber(cart[1].createdAt), dueAt)
  if graceEnd > dueBy or not holds then return graceEnd end
  local holdEnd = heldUntil(cart)
  -- A repeat may end the hold at any time.
  return holdEnd and math.min(holdEnd, now + math.max(MIN_RECHECK_MS, math.min(now - dueAt, MAX_RECHECK_MS)))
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
    local untilMs = expiryOf(cart)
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
-- The order keeps its `expiresAt`. A rebuild goes back to that, and it is then put off again.
if #putOff > 0 then redis.call('ZADD', KEY.deadlines, unpack(putOff)) end
-- Only tampering leaves a deadline without its order, but one would be first in the set for good.
if #strays > 0 then redis.call('ZREM', KEY.deadlines, unpack(strays)) end

local expiry, lagMs = nextExpiry(), due[1] and now - due[1][1].expiresAt - paymentGraceMs
if expiry and expiry > dueBy then expiry = expiry + now - dueBy end
return answer(expiry and digitsOf(expiry) or '', lagMs and tostring(lagMs) or '', table.concat(unknown, '\n'))
