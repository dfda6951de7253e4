--- @include sale
-- Tells the store of units that go into the sale or back. `stock-moves.ts` reads the record.
-- Defines reportMove(), giveBackFreeUnits().

-- `reason` is an adjustment's, as JSON.
local function reportMove(sku, delta, cause, reason)
  if sale.reportsStock ~= '1' or delta == 0 then return end
  addChange('stock.moved', table.concat({ nowText, sale.createdAt, sku, digitsOf(delta), cause, sale.test, reason or '' }, '\t'))
end

-- For the end of a sale. The counters stay as they are, since they are its last reading.
local function giveBackFreeUnits(cause)
  for _, item in ipairs(allStock()) do
    if item.stockOf == '' then reportMove(item.sku, -freeUnits(item), cause) end
  end
end
