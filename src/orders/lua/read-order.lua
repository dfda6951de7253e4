#!lua flags=no-writes
--[[
  ARGV     an order id
  Returns  the order's line or '', and its payments' lines
]]
--- @include fence
return answer(redis.call('HGET', KEY.orders, ARGV[2]) or '', redis.call('HGET', KEY.payments, ARGV[2]) or '')
