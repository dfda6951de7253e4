#!lua flags=allow-oom
--[[
  Records a full refund. If the payment had bought its order, the units leave the total, since they may have been
  shipped, until a restock brings them back. Safe to repeat.

  ARGV     the order id, the payment id, '1' to restock
  Returns  the payment's record and the order's, or nothing if there is no such payment
]]
--- @include payments
local order, payments, payment = orderOf(ARGV[2]), paymentsOf(ARGV[2]), nil
for _, candidate in ipairs(payments) do
  if candidate.id == ARGV[3] then payment = candidate end
end
if not payment then return answer() end

local boughtOrder = payment.reason == ''
local isNew = payment.status ~= 'refunded'
local restocks = boughtOrder and ARGV[4] == '1' and payment.restocked ~= '1'

if isNew or restocks then
  local item = stockOf(order.sku)
  payment.version = payment.version + 1
  if isNew then payment.status, payment.refundedAt = 'refunded', nowText end
  if isNew and boughtOrder then
    moveOrder(order, 'refunded', false)
    item.total = item.total - order.quantity
  end
  if restocks then
    payment.restocked, item.total = '1', item.total + order.quantity
    touchStock(item)
  end
  savePayment(payments, payment, isNew and 'payment.refunded' or 'payment')
  commit()
end
return answer(encode(FIELDS.payment, payment), orderRecordOf(order.id))
