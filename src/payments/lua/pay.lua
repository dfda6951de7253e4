#!lua flags=allow-oom
--[[
  Records money that arrived for an order. It pays for the order, or is a refund due. Safe to repeat.

  ARGV     the payment's line, without its status, reason and time
  Returns  'no_order', or else 'recorded' or 'known' with the payment's record and the order's
]]
--- @include payments
local payment = decode(FIELDS.payment, ARGV[2])
local order = orderOf(payment.orderId)
if not order then return answer('no_order') end

local payments = paymentsOf(order.id)
for _, earlier in ipairs(payments) do
  if earlier.provider == payment.provider and earlier.reference == payment.reference then
    return answer(earlier.id == payment.id and 'recorded' or 'known', encode(FIELDS.payment, earlier), orderRecordOf(order.id))
  end
end

local reason
if payment.currency ~= order.currency or payment.amount - payment.adjustment ~= order.unitPrice * order.quantity then
  reason = 'amount_mismatch'
elseif not (order.status == 'expired' and canRevive(cartOf(order))) then
  reason = REFUND_REASONS[order.status]
end

payment.status, payment.reason, payment.createdAt = reason and 'refund_due' or 'applied', reason, nowText
payments[#payments + 1] = payment
savePayment(payments, payment, reason and 'payment.refund_due' or 'payment')
if not reason then moveOrder(order, 'paid', false) end
commit()
return answer('recorded', encode(FIELDS.payment, payment), orderRecordOf(order.id))
