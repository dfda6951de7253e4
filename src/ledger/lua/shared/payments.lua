--- @include carts
-- The payments of an order, or of a cart under its id, are the records of one hash field.
-- Defines paymentsOf(), savePayment(), refundableOf().

local savedPayments = {}

local function paymentsOf(orderId)
  if savedPayments[orderId] then return savedPayments[orderId] end
  local payments = {}
  for at, record in ipairs(split(redis.call('HGET', KEY.payments, orderId) or '', '\n')) do
    payments[at] = decode(FIELDS.payment, record)
  end
  return payments
end

-- Makes one change for each of the tags, and gives the changed payment's record.
local function savePayment(payments, changed, ...)
  local records, record = {}, encode(FIELDS.payment, changed)
  for at, payment in ipairs(payments) do records[at] = payment == changed and record or encode(FIELDS.payment, payment) end
  savedPayments[changed.orderId] = payments
  later('HSET', KEY.payments, changed.orderId, table.concat(records, '\n'))
  for _, tag in ipairs({ ... }) do addChange(tag, record) end
  return record
end

-- All that a refund depends on: the payment's record, then those of its orders. Nothing if there is no such payment.
local function refundableOf(orderId, paymentId)
  for _, payment in ipairs(paymentsOf(orderId)) do
    if payment.id == paymentId then
      local records = { encode(FIELDS.payment, payment) }
      for at, order in ipairs(cartOf(orderOf(orderId))) do records[at + 1] = orderRecordOf(order.id) end
      return table.concat(records, '\n')
    end
  end
end
