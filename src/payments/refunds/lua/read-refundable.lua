#!lua flags=no-writes
--[[
  Reads a batch of payments: at least one, and then as many as fit a bounded reply.

  ARGV[2]  a line for each: the order's id, a space, and the payment's id
  Returns  a value for each that it read: the records of the payment and its orders, or '' if there is no such payment
]]
--- @include payments
local MAX_BYTES = 256 * 1024

local refundables, bytes = {}, 0
for orderId, paymentId in string.gmatch(ARGV[2], '(%d+) (%d+)') do
  local records = refundableOf(orderId, paymentId) or ''
  refundables[#refundables + 1], bytes = records, bytes + #records
  if bytes > MAX_BYTES then break end
end
return answer(unpack(refundables))
