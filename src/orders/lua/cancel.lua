#!lua flags=allow-oom
--[[
  Cancels an order with its cart, and returns the units. Safe to repeat. Only an operator cancels an expired order,
  or a free one, which counts as paid and so goes alone.

  ARGV[2]  the order id
  ARGV[3]  the buyer who asks, or '' for an operator
  ARGV[4]  the reason as JSON, or ''
  Returns  'no_order', or else 'done' or 'invalid_state' with the order's record
]]
--- @include carts
local order, buyerId = orderOf(ARGV[2]), ARGV[3]
local isOperator = buyerId == ''
if not order or not (isOperator or order.buyerId == buyerId) then return answer('no_order') end

local isFree = order.status == 'paid' and order.unitPrice == '0'
if order.status == 'pending_payment' or (isOperator and (isFree or order.status == 'expired')) then
  local cart = isFree and { order } or cartOf(order)
  for _, one in ipairs(cart) do one.cancelReason = ARGV[4] end
  moveCart(cart, 'cancelled', not isOperator or cart[1].lapsed == '1')
  commit()
end
local isOver = order.status == 'cancelled' or order.status == 'expired'
return answer(isOver and 'done' or 'invalid_state', orderRecordOf(order.id))
