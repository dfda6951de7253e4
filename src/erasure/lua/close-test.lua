#!lua flags=allow-oom
--[[
  Closes a test sale at once, with its unpaid orders and its line as they are, since it is about to be deleted.
]]
--- @include sale
--- @include stock-moves

if decode(FIELDS.sale, redis.call('HGET', KEY.meta, 'definition')).test == '1' then
  later('HSET', KEY.meta, 'state', 'closed')
  giveBackFreeUnits('closed')
  addChange('sale.closed', nowText)
  commit()
end
return answer()
