#!lua flags=no-writes
--[[
  ARGV[2]  the order's id
  ARGV[3]  the payment's id
  Returns  the records of the payment and its orders, or nothing if there is no such payment
]]
--- @include payments
return answer(refundableOf(ARGV[2], ARGV[3]))
