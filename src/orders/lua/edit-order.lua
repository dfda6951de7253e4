#!lua flags=allow-oom
--[[
  Changes an unpaid order's deadline or metadata. Safe to repeat.

  ARGV     the order id, the new deadline or '', '1' if metadata is given, the metadata
  Returns  'no_order' or 'past', or else 'done' or 'invalid_state' with the order's record
]]
--- @include orders
local order = orderOf(ARGV[2])
if not order then return answer('no_order') end
if ARGV[3] ~= '' and tonumber(ARGV[3]) <= now then return answer('past') end
if order.status ~= 'pending_payment' then return answer('invalid_state', orderRecordOf(order.id)) end

local expiresAt = ARGV[3] ~= '' and ARGV[3] or order.expiresAt
local metadata = ARGV[4] == '1' and ARGV[5] or order.metadata
if expiresAt ~= order.expiresAt or metadata ~= order.metadata then
  order.expiresAt, order.metadata = expiresAt, metadata
  saveOrder(order, 'order.updated')
  commit()
end
return answer('done', orderRecordOf(order.id))
