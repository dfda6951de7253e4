--- @include commit
-- An open sale: its rules and its status.
if meta.state ~= 'open' then return 'closed' end

local sale = decode(FIELDS.sale, meta.rules)
sale.limit, sale.maxLapsed = tonumber(sale.limitPerBuyer), tonumber(sale.maxLapsedOrders)

local hasStarted = now >= tonumber(sale.startsAt)
local hasEnded = sale.endedAt ~= '' or now >= tonumber(sale.endsAt)
local status = hasEnded and 'ended' or sale.paused == '1' and 'paused' or hasStarted and 'live' or 'scheduled'

-- While anyone waits, a free unit belongs to the line.
local function isLineAhead(item)
  return poolOf(item).waiting > 0 and sale.line ~= 'off' and not hasEnded
end
