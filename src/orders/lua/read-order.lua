#!lua flags=no-writes
--[[
  ARGV     an order id
  Returns  the order's record or '', and its payments' records
]]
--- @include fence
return answer(redis.call('HGET', KEY.orders, ARGV[2]) or '', redis.call('HGET', KEY.payments, ARGV[2]) or '')
