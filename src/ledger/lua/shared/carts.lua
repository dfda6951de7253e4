--- @include limits
-- Orders that share one fate until they are paid. An order outside a cart is a cart of one.
-- Defines cartOf(), amountOf(), placeCart(), moveCart(), trialOf(), canRevive().

-- The orders of this one's cart, in the request's order, with `order` itself among them.
local function cartOf(order)
  if order.cartId == '' then return { order } end
  local cart = { order.id == order.cartId and order or orderOf(order.cartId) }
  for id in string.gmatch(cart[1].cartMateIds, '%d+') do cart[#cart + 1] = id == order.id and order or orderOf(id) end
  return cart
end

local function amountOf(wanted)
  local amount = 0
  for _, one in ipairs(wanted) do amount = amount + one.item.price * one.quantity end
  return amount
end

-- Each of `wanted` has an order `id`, an `item` and a `quantity`. The key is on the first order alone.
local function placeCart(wanted, tally, retryKey, digest, metadata)
  local amount, mateIds = amountOf(wanted), {}
  for at = 2, #wanted do mateIds[at - 1] = wanted[at].id end
  for at, one in ipairs(wanted) do
    local order = newOrder(one.id, tally.buyerId, one.item.sku, one.quantity, one.item.price, amount == 0)
    order.metadata, order.cartId, order.cartAmount = metadata, wanted[1].id, digitsOf(amount)
    if at == 1 then order.retryKey, order.metadataDigest, order.cartMateIds = retryKey, digest, #mateIds > 0 and cjson.encode(mateIds) end
    addOrder(one.id, encode(FIELDS.order, order), amount == 0, tally, one.item, one.quantity, order.retryKey or '')
  end
end

-- Only a cart's first order counts as lapsed.
local function moveCart(cart, newStatus, isLapsed)
  for at, order in ipairs(cart) do moveOrder(order, newStatus, isLapsed and at == 1) end
end

-- A copy of a tally on which a cart's items are tried one after another, so that a refusal has changed nothing.
local function trialOf(tally)
  local trial, taken = { units = tally.units, lapsed = tally.lapsed, bySku = {} }, {}
  for sku, units in pairs(tally.bySku) do trial.bySku[sku] = units end
  function trial.freeUnits(item)
    return freeUnits(item) - (taken[poolOf(item)] or 0)
  end
  function trial.take(item, quantity)
    taken[poolOf(item)] = (taken[poolOf(item)] or 0) + quantity
    trial.units, trial.bySku[item.sku] = trial.units + quantity, (trial.bySku[item.sku] or 0) + quantity
  end
  return trial
end

-- Whether stock, the line and the limits allow an expired cart to take all its units again.
local function canRevive(cart)
  local trial = trialOf(tallyOf(cart[1].buyerId))
  for _, order in ipairs(cart) do
    local item, quantity = stockOf(order.sku), tonumber(order.quantity)
    if trial.freeUnits(item) < quantity or isLineAhead(item) or passedLimit(trial, item, quantity) then return false end
    trial.take(item, quantity)
  end
  return true
end
