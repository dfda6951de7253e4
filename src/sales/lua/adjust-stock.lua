#!lua flags=allow-oom
--[[
  Adds units to an item's total, or takes free ones off it. Safe to repeat.

  ARGV[2]  the adjustment's record
  ARGV[3]  the most units that an item may have
  Returns  'created' or 'replayed' with the record; 'conflict', 'no_item', 'too_many', 'worth_too_much';
           'shared' with the owner's SKU; or 'insufficient_stock' with the free units
]]
--- @include sale
--- @include stock-moves
--- @include stock-value
local adjustment = decode(FIELDS.adjustment, ARGV[2])

local earlierRecord = redis.call('HGET', KEY.adjustments, adjustment.retryKey)
if earlierRecord then
  local earlier = decode(FIELDS.adjustment, earlierRecord)
  if earlier.sku ~= adjustment.sku or earlier.delta ~= adjustment.delta or earlier.reason ~= adjustment.reason then
    return answer('conflict')
  end
  return answer(earlier.id == adjustment.id and 'created' or 'replayed', earlierRecord)
end

local item, delta = stockOf(adjustment.sku), tonumber(adjustment.delta)
if not item then return answer('no_item') end
if item.stockOf ~= '' then return answer('shared', item.stockOf) end
if freeUnits(item) + delta < 0 then return answer('insufficient_stock', tostring(freeUnits(item))) end
item.total, item.stocked = item.total + delta, item.stocked + delta
if delta > 0 and item.total > tonumber(ARGV[3]) then return answer('too_many') end
if delta > 0 and isWorthTooMuch(allStock()) then return answer('worth_too_much') end

adjustment.createdAt = nowText
local record = encode(FIELDS.adjustment, adjustment)
touchStock(item)
later('HSET', KEY.adjustments, adjustment.retryKey, record)
addChange('adjustment', record)
reportMove(item.sku, delta, 'adjusted', adjustment.reason)
commit()
return answer('created', record)
