--- @include carts
-- The payments of an order, or of a cart under its id, are the records of one hash field.
-- Defines paymentsOf(), withMovedPayments(), paymentWithId(), savePayment(), saveQuietly(), statusAndAmountOf(),
-- refundableOf().

local savedPayments = {}

local function paymentsOf(orderId)
  if savedPayments[orderId] then return savedPayments[orderId] end
  local payments = {}
  for at, record in ipairs(split(redis.call('HGET', KEY.payments, orderId) or '', '\n')) do
    payments[at] = decode(FIELDS.payment, record)
  end
  return payments
end

-- An order's `payments`, and those that named it and were then applied to another.
local function withMovedPayments(order, payments)
  if order.paymentsMovedTo == '' then return payments end
  local all = {}
  for at, payment in ipairs(payments) do all[at] = payment end
  for orderId in string.gmatch(order.paymentsMovedTo, '%d+') do
    for _, payment in ipairs(paymentsOf(orderId)) do
      if payment.reportedOrderId == order.id then all[#all + 1] = payment end
    end
  end
  return all
end

-- `orderId` is that of its order, now or before it was applied.
local function paymentWithId(orderId, paymentId)
  local order = orderOf(orderId)
  for _, payment in ipairs(order and withMovedPayments(order, paymentsOf(orderId)) or {}) do
    if payment.id == paymentId then return payment end
  end
end

-- Stores a change to an order that makes no event and no new version.
local function saveQuietly(order)
  local record = encode(FIELDS.order, order)
  putOrderRecord(order.id, record)
  addChange('order', record)
end

-- A cart's status and amount. A free order of a paid cart may have been cancelled alone, so one with a price speaks for it.
local function statusAndAmountOf(cart)
  local status, amount = cart[1].status, 0
  for _, order in ipairs(cart) do
    if order.unitPrice ~= '0' then status, amount = order.status, amount + order.unitPrice * order.quantity end
  end
  return status, amount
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
  local payment = paymentWithId(orderId, paymentId)
  if not payment then return nil end
  local records = { encode(FIELDS.payment, payment) }
  for at, order in ipairs(cartOf(orderOf(payment.orderId))) do records[at + 1] = orderRecordOf(order.id) end
  return table.concat(records, '\n')
end
