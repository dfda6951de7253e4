--- @include orders
-- An order's payments are the lines of one hash field.

local function paymentsOf(orderId)
  local payments = {}
  for at, line in ipairs(split(redis.call('HGET', KEY.payments, orderId) or '', '\n')) do
    payments[at] = decode(FIELDS.payment, line)
  end
  return payments
end

local function savePayment(payments, changed, tag)
  local lines = {}
  for at, payment in ipairs(payments) do lines[at] = encode(FIELDS.payment, payment) end
  later('HSET', KEY.payments, changed.orderId, table.concat(lines, '\n'))
  record(tag, encode(FIELDS.payment, changed))
end
