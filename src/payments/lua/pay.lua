#!lua flags=allow-oom
--[[
  Records a batch of money that arrived for orders. Each pays for its order's whole cart, or is a refund due.
  It takes at least one, and then as many as fit a bounded outbox entry. Safe to repeat.

  ARGV[2]  a line for each: flags, a tab, and the payment's record without its status, reason and time.
           Flags: t if its adjustment is the order's checkoutAdjustment, l if it is from a provider's live mode,
           b if its buyer is banned and n if not
  Returns  a line for each that it took: 'no_order'; 'ask_ban' with the buyer of an expired order, if the line must come
           again with b or n; or else 'recorded' or 'known' with the payment's record and that of the cart's first order.
           The parts are apart by carriage returns. Then the changes, for the caller to flush
]]
--- @include payments
local MAX_BYTES = 256 * 1024

-- A price that was mended must not come back with a late payment.
local function costsMoreNow(cart)
  for _, order in ipairs(cart) do
    if tonumber(stockOf(order.sku).price) > tonumber(order.unitPrice) then return true end
  end
end

-- Nil if the payment buys the cart. Only processes know the bans, so a revival may have to 'ask_ban'.
local function reasonAgainst(payment, flags, cart)
  if sale.test == '1' and string.find(flags, 'l') then return 'test_sale' end
  local cartStatus, amountDue = statusAndAmountOf(cart)
  if payment.currency ~= cart[1].currency or payment.amount - payment.adjustment ~= amountDue then return 'amount_mismatch' end
  local mayRevive = cartStatus == 'expired' and not string.find(flags, 'b') and not costsMoreNow(cart) and canRevive(cart)
  if not mayRevive then return REFUND_REASONS[cartStatus] end
  if not string.find(flags, 'n') then return 'ask_ban' end
end

-- Gives the outcome, the payment's record and its order's id.
local function pay(payment, flags, cart)
  local first = cart[1]
  local payments = paymentsOf(first.id)
  for _, earlier in ipairs(withMovedPayments(first, payments)) do
    if earlier.provider == payment.provider and earlier.reference == payment.reference then
      return earlier.id == payment.id and 'recorded' or 'known', encode(FIELDS.payment, earlier), earlier.orderId
    end
  end

  payment.orderId, payment.test = first.id, string.find(flags, 'l') and '' or sale.test
  if string.find(flags, 't') and first.checkoutAdjustment ~= '' then payment.adjustment = first.checkoutAdjustment end
  local reason = reasonAgainst(payment, flags, cart)
  if reason == 'ask_ban' then return reason end
  payment.status, payment.reason, payment.createdAt = reason and 'refund_due' or 'applied', reason, nowText
  payments[#payments + 1] = payment
  local record = savePayment(payments, payment, reason and 'payment.refund_due' or 'payment')
  if not reason then moveCart(cart, 'paid', false) end
  return 'recorded', record, first.id
end

local results, bytes = {}, 0
for flags, record in string.gmatch(ARGV[2], '(%l*)\t([^\n]+)') do
  local payment = decode(FIELDS.payment, record)
  local named = orderOf(payment.orderId)
  local result = 'no_order'
  if named then
    local cart = cartOf(named)
    local outcome, stored, orderId = pay(payment, flags, cart)
    result = outcome .. '\r' .. (stored and stored .. '\r' .. orderRecordOf(orderId) or named.buyerId)
    bytes = bytes + #result * #cart
  end
  results[#results + 1] = result
  if bytes > MAX_BYTES then break end
end
local changes = commit()
return answer(table.concat(results, '\n'), changes)
