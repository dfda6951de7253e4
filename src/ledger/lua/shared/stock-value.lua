-- Defines isWorthTooMuch().

-- Keeps every sum of money in a sale exact in a double. Shared units count at their highest price.
local function isWorthTooMuch(items)
  local prices, value = {}, 0
  for _, item in ipairs(items) do prices[poolOf(item)] = math.max(prices[poolOf(item)] or 0, tonumber(item.price)) end
  for pool, price in pairs(prices) do value = value + price * pool.total end
  return value > 9e15
end
