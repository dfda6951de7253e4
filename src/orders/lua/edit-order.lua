#!lua flags=allow-oom
--[[
  Changes an unpaid order's metadata, or the deadline or checkout adjustment of its whole cart. Safe to repeat.

  ARGV[2]  the order id
  ARGV[3]  the new deadline, or ''
  ARGV[4]  the new checkout adjustment, or ''
  ARGV[5]  '1' if metadata is given
  ARGV[6]  the metadata
  Returns  'no_order', 'past' or 'below_zero', or else 'done' or 'invalid_state' with the order's record
]]
--- @include carts
local order = orderOf(ARGV[2])
if not order then return answer('no_order') end
if ARGV[3] ~= '' and tonumber(ARGV[3]) <= now then return answer('past') end
if order.status ~= 'pending_payment' then return answer('invalid_state', orderRecordOf(order.id)) end
local amount = tonumber(order.cartAmount) or order.unitPrice * order.quantity
if ARGV[4] ~= '' and amount + ARGV[4] < 0 then return answer('below_zero') end

local expiresAt = ARGV[3] ~= '' and ARGV[3] or order.expiresAt
local adjustment = ARGV[4] == '' and order.checkoutAdjustment or ARGV[4] ~= '0' and ARGV[4] or ''
for _, one in ipairs(cartOf(order)) do
  local metadata = one == order and ARGV[5] == '1' and ARGV[6] or one.metadata
  if expiresAt ~= one.expiresAt or adjustment ~= one.checkoutAdjustment or metadata ~= one.metadata then
    one.expiresAt, one.checkoutAdjustment, one.metadata = expiresAt, adjustment, metadata
    saveOrder(one, 'order.updated')
  end
end
commit()
return answer('done', orderRecordOf(order.id))
