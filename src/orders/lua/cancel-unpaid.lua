#!lua flags=allow-oom
--[[
  One step of a scan of the unpaid orders. Cancels up to 500 of them or about 1 MB, in whole carts. Safe to repeat.

  ARGV[2]  the scan's cursor
  ARGV[3]  the epoch in which that cursor was given. In any other the scan starts again
  ARGV[4]  orders made after this time are left
  ARGV[5]  the SKU that an order or its cart must have, or ''
  ARGV[6]  the reason as JSON
  Returns  the cursor to go on from, or '' at the end
]]
--- @include carts
local MAX_ORDERS, MAX_BYTES = 500, 1024 * 1024

local cursor, madeBy, sku = ARGV[3] == meta.epoch and ARGV[2] or '0', tonumber(ARGV[4]), ARGV[5]
-- A scan meets every member that stays in the set, also one whose deadline moves meanwhile.
local nextCursor, idsAndDeadlines = unpack(redis.call('ZSCAN', KEY.deadlines, cursor, 'COUNT', MAX_ORDERS / 2))
if nextCursor == '0' then nextCursor = '' end

local count, bytes = 0, 0
for at = 1, #idsAndDeadlines, 2 do
  local order = orderOf(idsAndDeadlines[at])
  if order and order.status == 'pending_payment' and tonumber(order.createdAt) <= madeBy and (sku == '' or order.sku == sku) then
    local cart = cartOf(order)
    if count + #cart > MAX_ORDERS or bytes > MAX_BYTES then
      nextCursor = cursor
      break
    end
    count, bytes = count + #cart, bytes + #cart * (#order.metadata + #ARGV[6])
    for _, one in ipairs(cart) do one.cancelReason = ARGV[6] end
    moveCart(cart, 'cancelled', false)
  end
end
commit()
return answer(nextCursor)
