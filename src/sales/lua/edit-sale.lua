#!lua flags=allow-oom
--[[
  Replaces a sale's definition and some of its items, if the sale is still as the caller read it.

  ARGV[2]  what the caller read: epoch, version, whether the sale had started and ended
  ARGV[3]  the new definition
  ARGV[4]  stock records. Their `total` is empty to leave it alone, and their counters are ignored
  ARGV[5]  their item records
  ARGV[6]  a SKU to remove, or ''
  ARGV[7]  lines of a SKU and the total that it must still have, or ''
  Returns  'edited', 'stale', 'one_per_fixed', 'worth_too_much', 'has_orders' or 'has_line'; 'sharing_fixed' with the SKU;
           or 'stock_frozen' with the SKU and its total
]]
--- @include sale
--- @include stock-moves
--- @include stock-value
local seen = table.concat({ meta.epoch, sale.version, tostring(hasStarted), tostring(hasEnded) }, ' ')
if seen ~= ARGV[2] then return answer('stale') end
for _, line in ipairs(split(ARGV[7], '\n')) do
  local expected = split(line, '\t')
  if tonumber(stockOf(expected[1]).total) ~= tonumber(expected[2]) then return answer('stale') end
end

local definition = ARGV[3]
if decode(FIELDS.sale, definition).onePer ~= sale.onePer and redis.call('EXISTS', KEY.orders, KEY.entries) > 0 then
  return answer('one_per_fixed')
end
local itemRecords, removedSku = split(ARGV[5], '\n'), ARGV[6]
local items = #itemRecords > 0 and allStock() or {}

local function isInUse(sku)
  local item = sku ~= '' and stockOf(sku)
  return item and (item.everOrdered == '1' or item.waiting > 0)
end

for at, record in ipairs(split(ARGV[4], '\n')) do
  local wanted = decode(FIELDS.stock, record)
  local item, total = stockOf(wanted.sku), tonumber(wanted.total)
  local cause = item and 'edited' or 'added'
  if not item then
    item = decodeStock(record)
    items[#items + 1] = item
    meta.items = meta.items + 1
  elseif wanted.stockOf ~= item.stockOf and (isInUse(item.sku) or isInUse(item.stockOf) or isInUse(wanted.stockOf)) then
    return answer('sharing_fixed', item.sku)
  elseif total and total ~= item.total and item.everOrdered == '1' then
    return answer('stock_frozen', item.sku, tostring(item.total))
  end
  if total and item.everOrdered ~= '1' then
    reportMove(item.sku, total - tonumber(item.stocked), cause)
    item.total, item.stocked = total, total
  end
  if item.active == '1' and wanted.active ~= '1' then later('HSET', KEY.meta, 'deactivatedAt', nowText) end
  for _, name in ipairs({ 'price', 'limitPerBuyer', 'active', 'stockOf', 'group', 'slotStartsAt', 'slotEndsAt' }) do
    item[name] = wanted[name]
  end
  touchStock(item)
  later('HSET', KEY.items, item.sku, itemRecords[at])
  addChange('item', itemRecords[at])
end
if isWorthTooMuch(items) then return answer('worth_too_much') end

if removedSku ~= '' then
  local item = stockOf(removedSku)
  if item.everOrdered == '1' then return answer('has_orders') end
  if item.waiting > 0 then return answer('has_line') end
  for _, key in ipairs({ KEY.items, KEY.stock, KEY.holds }) do later('HDEL', key, removedSku) end
  meta.items = meta.items - 1
  reportMove(removedSku, -tonumber(item.stocked), 'removed')
  addChange('item.removed', removedSku)
end

later('HSET', KEY.meta, 'definition', definition)
later('HSET', KEY.meta, 'rules', rulesOf(definition))
addChange('sale', definition)
commit()
return answer('edited')
