#!lua flags=allow-oom
--[[
  Replaces a sale's definition and some of its items, if the sale is still as the caller read it.

  ARGV     what the caller read (epoch, version, whether it had started and ended), the new definition,
           stock records (their `total` is empty to leave it alone; counters are ignored), their item records, a SKU to remove
  Returns  'edited', 'stale', 'worth_too_much', 'has_orders', 'has_line', or 'stock_frozen' with the SKU and its total
]]
--- @include sale
--- @include stock-value
local seen = table.concat({ meta.epoch, sale.version, tostring(hasStarted), tostring(hasEnded) }, ' ')
if seen ~= ARGV[2] then return answer('stale') end

-- Encoding finds the format that the definition needs.
local definition = encode(FIELDS.sale, decode(FIELDS.sale, ARGV[3]))
local itemRecords, removedSku = split(ARGV[5], '\n'), ARGV[6]
local items = #itemRecords > 0 and allStock() or {}

for at, record in ipairs(split(ARGV[4], '\n')) do
  local wanted = decode(FIELDS.stock, record)
  local item, total = stockOf(wanted.sku), tonumber(wanted.total)
  if not item then
    item = decodeStock(record)
    items[#items + 1] = item
    meta.items = meta.items + 1
  elseif total and total ~= item.total and item.everOrdered == '1' then
    return answer('stock_frozen', item.sku, tostring(item.total))
  end
  if total and item.everOrdered ~= '1' then item.total, item.stocked = total, total end
  item.price = wanted.price
  item.limitPerBuyer, item.active = wanted.limitPerBuyer, wanted.active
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
  addChange('item.removed', removedSku)
end

later('HSET', KEY.meta, 'definition', definition)
later('HSET', KEY.meta, 'rules', rulesOf(definition))
addChange('sale', definition)
commit()
return answer('edited')
