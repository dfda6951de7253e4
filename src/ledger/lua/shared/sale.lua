--- @include commit
-- An open sale: its rules and its status.
-- Defines sale, paymentGraceMs, hasStarted, hasEnded, status, nextExpiry(), isLineOpen(), isLineAhead(),
-- isRefusedByGate(). It may end the script with 'closed'.
if meta.state ~= 'open' then return 'closed' end

local sale = decode(FIELDS.sale, meta.rules)
sale.limit, sale.maxLapsed = tonumber(sale.limitPerBuyer), tonumber(sale.maxLapsedOrders)
-- An unpaid order expires this long after its deadline. `payment-grace.ts` has the same default.
local paymentGraceMs = 1000 * (tonumber(sale.paymentGraceSeconds) or math.min(math.floor(sale.paymentWindowSeconds / 10), 30))

local hasStarted = now >= tonumber(sale.startsAt)
local hasEnded = sale.endedAt ~= '' or now >= tonumber(sale.endsAt)
local status = hasEnded and 'ended' or sale.paused == '1' and 'paused' or hasStarted and 'live' or 'scheduled'

-- Nil if no order is unpaid.
local function nextExpiry()
  local deadline = redis.call('ZRANGE', KEY.deadlines, 0, 0, 'WITHSCORES')[2]
  return deadline and deadline + paymentGraceMs
end

local function isLineOpen(pool)
  return sale.line ~= 'off' and not hasEnded and now < pool.closesAt
end

-- While anyone waits, a free unit belongs to the line.
local function isLineAhead(item)
  local pool = poolOf(item)
  return pool.waiting > 0 and isLineOpen(pool)
end

-- Whether a gate is refusing this item by itself.
local function isRefusedByGate(item)
  if item.isRefused == nil then item.isRefused = (tonumber(redis.call('HGET', KEY.holds, item.sku)) or 0) > now end
  return item.isRefused
end
