#!lua flags=no-writes
--[[
  ARGV[2]  an order id
  Returns  nothing if there is no such order. Otherwise the records of its payments, and then of each order of its cart
]]
--- @include fence
--- @include record-codec
local record = redis.call('HGET', KEY.orders, ARGV[2])
if not record then return answer() end

local cartId = decode(FIELDS.order, record).cartId
if cartId == '' then return answer(redis.call('HGET', KEY.payments, ARGV[2]) or '', record) end

local ids = { cartId }
for id in string.gmatch(decode(FIELDS.order, redis.call('HGET', KEY.orders, cartId)).cartMateIds, '%d+') do ids[#ids + 1] = id end
return answer(redis.call('HGET', KEY.payments, cartId) or '', unpack(redis.call('HMGET', KEY.orders, unpack(ids))))
