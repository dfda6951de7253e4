#!lua flags=allow-oom
--[[
  Binds a batch of orders, each with its whole cart, to the store's checkouts, and gives them time to be paid.
  It takes at least one, and then as many as fit a bounded outbox entry. Safe to repeat.

  ARGV[2]  a line for each, apart by tabs: the order id, the buyer, '1' for a test or '', the seconds to hold it,
           the reference, and the one that it replaces or ''
  Returns  a line for each that it took: 'no_order', 'too_late', 'invalid_state' with the order's status, 'in_checkout'
           with the present reference, or else 'changed' or 'unchanged' with the record and the title of each order to charge for.
           The parts are apart by carriage returns. Then the changes, for the caller to flush
]]
--- @include carts
local MAX_BYTES = 256 * 1024

local titles, bytes = {}, 0

local function titleOf(sku)
  titles[sku] = titles[sku] or decode(FIELDS.item, redis.call('HGET', KEY.items, sku)).title
  return titles[sku]
end

-- The bound keeps a buyer from holding a unit for ever by reloading the checkout.
local function deadlineOf(order, holdSeconds)
  local from = math.min(now, order.createdAt + sale.paymentWindowSeconds * 1000)
  return math.max(tonumber(order.expiresAt), from + holdSeconds * 1000)
end

-- `closed-checkout.ts` has the same rules for a free order.
local function checkOut(orderId, buyerId, test, holdSeconds, reference, replaces)
  local named = orderOf(orderId)
  if not named or named.buyerId ~= buyerId or named.test ~= test then return 'no_order' end

  -- A free cart is paid from the start, and its orders can be cancelled one by one.
  local isFree = (tonumber(named.cartAmount) or tonumber(named.unitPrice)) == 0
  local cart, lines = cartOf(named), {}
  for _, order in ipairs(cart) do
    if order.status == (isFree and 'paid' or 'pending_payment') then lines[#lines + 1] = order end
  end
  if #lines == 0 then return 'invalid_state\r' .. named.status end

  local present = named.checkoutReference
  if present ~= '' and present ~= reference and (isFree or present ~= replaces) then return 'in_checkout\r' .. present end

  local expiresAt = isFree and named.expiresAt or digitsOf(deadlineOf(named, holdSeconds))
  if not isFree and tonumber(expiresAt) <= now then return 'too_late' end

  local isChanged = present ~= reference or expiresAt ~= named.expiresAt
  for _, order in ipairs(isChanged and cart or {}) do
    order.checkoutReference, order.expiresAt = reference, expiresAt
    saveOrder(order, 'order.updated')
    bytes = bytes + #orderRecordOf(order.id)
  end

  local parts = { isChanged and 'changed' or 'unchanged' }
  for at, order in ipairs(lines) do parts[2 * at], parts[2 * at + 1] = orderRecordOf(order.id), titleOf(order.sku) end
  return table.concat(parts, '\r')
end

local results = {}
for line in string.gmatch(ARGV[2], '[^\n]+') do
  local result = checkOut(unpack(split(line, '\t')))
  results[#results + 1], bytes = result, bytes + #result
  if bytes > MAX_BYTES then break end
end
local changes = commit()
return answer(table.concat(results, '\n'), changes)
