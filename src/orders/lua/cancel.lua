#!lua flags=allow-oom
--[[
  Cancels an order and returns its units. Safe to repeat. Only an operator cancels a free order, or an expired one.

  ARGV     the order id, the buyer who asks or '' for an operator, the reason as JSON or ''
  Returns  'no_order', or else 'done' or 'invalid_state' with the order's record
]]
--- @include orders
local order, buyerId = orderOf(ARGV[2]), ARGV[3]
local isOperator = buyerId == ''
if not order or not (isOperator or order.buyerId == buyerId) then return answer('no_order') end

local isFree = order.status == 'paid' and order.unitPrice == '0'
if order.status == 'pending_payment' or (isOperator and (isFree or order.status == 'expired')) then
  order.cancelReason = ARGV[4]
  moveOrder(order, 'cancelled', not isOperator or order.lapsed == '1')
  commit()
end
local isOver = order.status == 'cancelled' or order.status == 'expired'
return answer(isOver and 'done' or 'invalid_state', orderRecordOf(order.id))
