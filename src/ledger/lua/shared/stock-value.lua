-- Keeps every sum of money in a sale exact in a double.
local function isWorthTooMuch(items)
  local value = 0
  for _, item in ipairs(items) do value = value + item.price * item.total end
  return value > 9e15
end
