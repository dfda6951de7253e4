#!lua flags=allow-oom
--[[
  Records money that arrived for an order. It pays for the order's whole cart, or is a refund due. Safe to repeat.

  ARGV[2]  the payment's record, without its status, reason and time
  ARGV[3]  '1' if its adjustment is the order's checkoutAdjustment
  ARGV[4]  '1' if it is from a provider's live mode
  Returns  'no_order', or else 'recorded' or 'known' with the payment's record and that of the cart's first order
]]
--- @include payments
local payment = decode(FIELDS.payment, ARGV[2])
local named = orderOf(payment.orderId)
if not named then return answer('no_order') end
local cart = cartOf(named)
local first = cart[1]

local payments = paymentsOf(first.id)
for _, earlier in ipairs(payments) do
  if earlier.provider == payment.provider and earlier.reference == payment.reference then
    return answer(earlier.id == payment.id and 'recorded' or 'known', encode(FIELDS.payment, earlier), orderRecordOf(first.id))
  end
end

payment.orderId, payment.test = first.id, ARGV[4] == '1' and '' or sale.test
if ARGV[3] == '1' and first.checkoutAdjustment ~= '' then payment.adjustment = first.checkoutAdjustment end

-- A free order of a paid cart may have been cancelled alone, so one with a price speaks for the cart.
local cartStatus, amountDue = first.status, 0
for _, order in ipairs(cart) do
  if order.unitPrice ~= '0' then cartStatus, amountDue = order.status, amountDue + order.unitPrice * order.quantity end
end

local reason
if payment.currency ~= first.currency or payment.amount - payment.adjustment ~= amountDue then
  reason = 'amount_mismatch'
elseif not (cartStatus == 'expired' and canRevive(cart)) then
  reason = REFUND_REASONS[cartStatus]
end

payment.status, payment.reason, payment.createdAt = reason and 'refund_due' or 'applied', reason, nowText
payments[#payments + 1] = payment
savePayment(payments, payment, reason and 'payment.refund_due' or 'payment')
if not reason then moveCart(cart, 'paid', false) end
commit()
return answer('recorded', encode(FIELDS.payment, payment), orderRecordOf(first.id))
