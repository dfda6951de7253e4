--- @include orders
-- The limits on a buyer: of the 'sale', of an item's 'group', of the 'item', and on 'lapsed' orders.
-- Defines passedLimit(), hasLapsedTooOften(), limitDetail().

local groupLimits

local function groupLimitOf(item)
  if not groupLimits then
    groupLimits = {}
    for _, group in ipairs(cjson.decode(sale.groups)) do groupLimits[group.id] = tonumber(group.limitPerBuyer) end
  end
  return groupLimits[item.group]
end

local function countsAgainst(limit, item, sku)
  return limit == 'sale' or sku == item.sku or (limit == 'group' and stockOf(sku).group == item.group)
end

-- A group's units are summed when asked for, so an item can change its group at any time.
local function unitsAgainst(limit, tally, item)
  local units = 0
  for sku, held in pairs(tally.bySku) do
    if countsAgainst(limit, item, sku) then units = units + held end
  end
  return units
end

-- Which limit these further units would pass, if any.
local function passedLimit(tally, item, quantity)
  if sale.limit and tally.units + quantity > sale.limit then return 'sale' end
  local groupLimit = item.group ~= '' and groupLimitOf(item)
  if groupLimit and unitsAgainst('group', tally, item) + quantity > groupLimit then return 'group' end
  if item.limit and (tally.bySku[item.sku] or 0) + quantity > item.limit then return 'item' end
end

local function hasLapsedTooOften(tally)
  return sale.maxLapsed and tally.lapsed >= sale.maxLapsed
end

-- A refusal's detail: the limit, and at most a hundred orders that count against it, from among the buyer's latest thousand.
local function limitDetail(limit, tally, item)
  local detail, beforeId = { limit }, nil
  local missing = limit == 'lapsed' and tally.lapsed or unitsAgainst(limit, tally, item)
  for _ = 1, 10 do
    local records = missing > 0 and #detail <= 100 and orderRecordsOf(tally, 100, beforeId) or {}
    for _, record in ipairs(records) do
      local order = decode(FIELDS.order, record)
      local holdsUnits = ORDER_STATUSES[order.status].counter and countsAgainst(limit, item, order.sku)
      if #detail <= 100 and ((limit == 'lapsed' and order.lapsed == '1') or (limit ~= 'lapsed' and holdsUnits)) then
        detail[#detail + 1] = order.id
        missing = missing - (limit == 'lapsed' and 1 or unitsHeldBy(order))
      end
      beforeId = order.id
    end
    if #records < 100 then break end
  end
  return table.concat(detail, ',')
end
