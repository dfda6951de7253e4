#!lua flags=allow-oom
--[[
  Lets a refund due buy an order with its cart. What it is over or short becomes its adjustment. Safe to repeat.

  ARGV[2]  the id of the payment's order, as MySQL has it
  ARGV[3]  the payment's id
  ARGV[4]  the order to buy, or '' for its own
  Returns  'applied', 'replayed' or a refusal of applied-payments.ts; the payment's record and that of its first order;
           and the changes, for the caller to flush. Only 'no_payment' if there is none
]]
--- @include payments
local payment = paymentWithId(ARGV[2], ARGV[3])
if not payment then return answer('no_payment') end
local named = orderOf(ARGV[4] ~= '' and ARGV[4] or payment.orderId)
local cart = named and cartOf(named)

local function verdictOf()
  local hasBought = payment.status == 'applied' or payment.reportedOrderId ~= ''
  if hasBought and cart and cart[1].id == payment.orderId then return 'replayed' end
  if payment.dispute ~= '' and cjson.decode(payment.dispute).status ~= 'won' then return 'disputed' end
  if payment.status ~= 'refund_due' then return 'not_due' end
  if payment.refundedPart ~= '' or payment.refundFailed == '1' then return 'refund_begun' end
  if sale.test == '1' then return 'test_sale' end
  if not cart then return 'other_sale' end
  if payment.currency ~= cart[1].currency then return 'other_currency' end
  local status = statusAndAmountOf(cart)
  if status == 'expired' then return canRevive(cart) and 'applied' or 'not_revivable' end
  return status == 'pending_payment' and 'applied' or 'order_settled'
end

-- The old order keeps a pointer, so that a repeat of the payment's first report still finds it.
local function moveTo(orderId)
  local old, staying = orderOf(payment.orderId), {}
  for _, other in ipairs(paymentsOf(old.id)) do
    if other.id ~= payment.id then staying[#staying + 1] = encode(FIELDS.payment, other) end
  end
  if #staying == 0 then later('HDEL', KEY.payments, old.id) else later('HSET', KEY.payments, old.id, table.concat(staying, '\n')) end
  local ids = old.paymentsMovedTo == '' and {} or cjson.decode(old.paymentsMovedTo)
  ids[#ids + 1] = orderId
  old.paymentsMovedTo = cjson.encode(ids)
  saveQuietly(old)
  payment.orderId = orderId
end

local verdict = verdictOf()
local payments = {}
for _, other in ipairs(verdict == 'applied' and paymentsOf(cart[1].id) or {}) do
  if other.id ~= payment.id then
    payments[#payments + 1] = other
    if other.provider == payment.provider and other.reference == payment.reference then verdict = 'reference_taken' end
  end
end

if verdict == 'applied' then
  local _, amountDue = statusAndAmountOf(cart)
  payment.reportedOrderId, payment.reportedAdjustment = payment.orderId, payment.adjustment ~= '0' and payment.adjustment or ''
  if cart[1].id ~= payment.orderId then moveTo(cart[1].id) end
  payment.version, payment.status, payment.reason = payment.version + 1, 'applied', ''
  payment.adjustment = digitsOf(payment.amount - amountDue)
  payments[#payments + 1] = payment
  savePayment(payments, payment, 'payment')
  moveCart(cart, 'paid', false)
end
local changes = commit()
return answer(verdict, encode(FIELDS.payment, payment), orderRecordOf(payment.orderId), changes)
