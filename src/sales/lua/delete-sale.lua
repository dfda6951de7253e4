#!lua flags=allow-oom
--[[
  Makes the last change of a sale that never had an order. Its flush deletes the rows, and then the keys.

  Returns  'deleted' or 'has_orders'
]]
--- @include sale
--- @include stock-moves
if meta.orders > 0 then return answer('has_orders') end
later('HSET', KEY.meta, 'state', 'closed')
giveBackFreeUnits('removed')
addChange('sale.deleted', nowText)
commit()
return answer('deleted')
