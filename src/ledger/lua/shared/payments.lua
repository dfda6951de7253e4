--- @include carts
-- An order's payments are the records of one hash field.

local function paymentsOf(orderId)
  local payments = {}
  for at, record in ipairs(split(redis.call('HGET', KEY.payments, orderId) or '', '\n')) do
    payments[at] = decode(FIELDS.payment, record)
  end
  return payments
end

local function savePayment(payments, changed, tag)
  local records = {}
  for at, payment in ipairs(payments) do records[at] = encode(FIELDS.payment, payment) end
  later('HSET', KEY.payments, changed.orderId, table.concat(records, '\n'))
  addChange(tag, encode(FIELDS.payment, changed))
end
