#!lua flags=allow-oom
--[[
  Carries out a plan of refund-rules.ts, unless what it was made from has changed. Safe to repeat.

  ARGV[2]  the records that read-refundable.lua gave
  ARGV[3]  the payment's new record
  ARGV[4]  the rest of the plan, as JSON
  Returns  the payment's record and that of its first order, or nothing if the plan is out of date
]]
--- @include payments
local payment, plan = decode(FIELDS.payment, ARGV[3]), cjson.decode(ARGV[4])
if refundableOf(payment.orderId, payment.id) ~= ARGV[2] then return answer() end

for _, step in ipairs(plan.steps) do
  local order = orderOf(step.orderId)
  if step.marksBackOnSale then order.backOnSale = '1' end
  if step.takesBack then
    moveOrder(order, 'refunded', false)
  elseif step.marksBackOnSale then
    local record = encode(FIELDS.order, order)
    putOrderRecord(order.id, record)
    addChange('order', record)
  end
  local pool = poolOf(stockOf(order.sku))
  pool.total = pool.total + step.totalChange
  touchStock(pool)
end

if plan.stamps then payment[plan.stamps] = nowText end
local payments = paymentsOf(payment.orderId)
for at, stored in ipairs(payments) do
  if stored.id == payment.id then payments[at] = payment end
end
savePayment(payments, payment, unpack(plan.tags))
commit()
return answer(encode(FIELDS.payment, payment), orderRecordOf(payment.orderId))
