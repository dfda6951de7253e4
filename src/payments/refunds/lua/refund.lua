#!lua flags=allow-oom
--[[
  Carries out a batch of plans of refund-rules.ts, each unless what it was made from has changed. Safe to repeat.

  ARGV[2…] three for each payment: the records that read-refundable.lua gave, the payment's new record, and the rest
           of the plan as JSON. They are empty if it has no plan
  Returns  the changes, for the caller to flush. Then a value for each payment: its record and that of its first order,
           or '' if nothing was done
]]
--- @include payments
local function countText(count)
  return count > 0 and digitsOf(count) or ''
end

local function takeStep(step)
  local order, fields = orderOf(step.orderId), step.fields
  local item = stockOf(order.sku)
  if step.event == 'order.updated' then countUnits(item, tallyOf(order.buyerId), 'paid', -step.returned) end
  order.returnedPart, order.restockedPart = countText(fields.returnedPart), countText(fields.restockedPart)
  order.backOnSale = fields.backOnSale and '1' or ''
  if step.event == 'order.refunded' then
    moveOrder(order, 'refunded', false)
  elseif step.event then
    saveOrder(order, step.event)
  else
    saveQuietly(order)
  end
  local pool = poolOf(item)
  pool.total = pool.total + step.restocked - step.returned
  touchStock(pool)
end

local function carryOut(read, record, planJson)
  if read == '' then return '' end
  local payment, plan = decode(FIELDS.payment, record), cjson.decode(planJson)
  if refundableOf(payment.orderId, payment.id) ~= read then return '' end

  for _, step in ipairs(plan.steps) do takeStep(step) end

  if plan.stamps then payment[plan.stamps] = nowText end
  payment.movements = string.gsub(payment.movements, '"at":0', '"at":' .. nowText)
  local payments = paymentsOf(payment.orderId)
  for at, stored in ipairs(payments) do
    if stored.id == payment.id then payments[at] = payment end
  end
  return savePayment(payments, payment, unpack(plan.tags)) .. '\n' .. orderRecordOf(payment.orderId)
end

local results = {}
for at = 2, #ARGV, 3 do results[#results + 1] = carryOut(ARGV[at], ARGV[at + 1], ARGV[at + 2]) end
local changes = commit()
return answer(changes, unpack(results))
