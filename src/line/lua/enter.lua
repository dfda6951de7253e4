#!lua
--[[
  Puts a buyer in the line of an item's stock. Safe to repeat. The buyer's limit is judged when a unit is free, not here.
  One who waits in that line already changes their item, and keeps their place.

  ARGV[2]  the buyer id
  ARGV[3]  the SKU
  ARGV[4]  the quantity
  ARGV[5]  the SKU of the line, as the caller knows it
  ARGV[6]  the rank that they would have in its draw with the salt
  ARGV[7]  'banned', 'not_eligible', 'pass_required', 'outside_region', 'challenge_failed' or ''
  ARGV[8]  from when the access rules let them buy, or 0 if from the start
  ARGV[9]  the most changes that may wait for MySQL
  ARGV[10] the most entries that may wait
  ARGV[11] the salt
  ARGV[12] 1 for a rehearsal's crowd, which sees a hidden sale
  ARGV[13] the buyer's `Person` as JSON, or ''
  Returns  'created' or 'replayed' with the entry's record and its position, or a refusal and its detail.
           'other_salt' asks for the rank with the buyer's first salt, which is its detail
]]
--- @include limits
--- @include entries
--- @include people
local buyerId, sku, quantityText, lineSku, rank, objection = unpack(ARGV, 2, 7)

local earlier = entryOf(buyerId)
local stands = earlier and (earlier.state == 'ordered' or isWaiting(earlier))
if stands and earlier.sku == sku and earlier.quantity == quantityText then
  return answer('replayed', shownEntry(earlier))
end

local item = stockOf(sku)
local isEarly = sale.line == 'draw' and not hasStarted
if sale.visibility == 'hidden' and ARGV[12] ~= '1' then return answer('no_sale') end
if not item or item.active ~= '1' then return answer('no_item') end
if objection == 'banned' or objection == 'not_eligible' then return answer(objection) end
if earlier and earlier.lossReason == 'removed' then return answer('removed') end
if sale.line == 'off' then return answer('no_line') end
if status == 'ended' or now >= item.closesAt then return answer('ended') end
if status == 'paused' then return answer(status) end
if tonumber(ARGV[8]) > math.max(now, tonumber(sale.startsAt)) then return answer('not_started', ARGV[8]) end
if not hasStarted and not isEarly then return answer('not_started', sale.startsAt) end
-- The pass, the location and the challenge were checked when the place was taken.
local isChange = stands and earlier.state == 'waiting' and earlier.quantity == quantityText and lineSkuOf(earlier) == poolOf(item).sku
if objection ~= '' and not isChange then return answer(objection) end
if stands and not isChange then return answer('other_entry') end

local tally, pool = tallyOf(buyerId), poolOf(item)
-- No cancel or expiry could ever make room for an entry that passes a limit by itself.
local limit = hasLapsedTooOften(tally) and 'lapsed' or passedLimit({ units = 0, bySku = {} }, item, tonumber(quantityText))
if limit then return answer('limit_reached', limitDetail(limit, tally, item)) end

if sale.line == 'waitlist' and freeUnits(item) > 0 and pool.waiting == 0 and not isRefusedByGate(item) then
  return now < item.opensAt and answer('not_started', item.slotStartsAt) or answer('on_sale')
end
if pool.sku ~= lineSku then return answer('edited') end
if roomInBacklog(tonumber(ARGV[9])) <= 0 then return answer('backlog') end
if isChange then
  earlier.sku, earlier.lineSku = sku, item.stockOf
  saveEntry(earlier)
  commit()
  return answer('created', shownEntry(earlier))
end
if meta.waiting >= tonumber(ARGV[10]) then return answer('line_full') end

local salt = earlier and earlier.salt or ARGV[11]
if isEarly and salt ~= ARGV[11] then return answer('other_salt', salt) end

if ARGV[13] ~= '' or sale.onePer ~= '' then
  local shown = ARGV[13] ~= '' and cjson.decode(ARGV[13])
  local refusal, detail = personRefusal(buyerId, shown)
  if refusal then return answer(refusal, detail or '') end
  takeValues(buyerId, shown)
end

-- Their place in a slot's line that is over, but not yet released.
if earlier and earlier.state == 'waiting' then loseEntry(earlier, 'ended') end

local entry = { buyerId = buyerId, sku = sku, lineSku = item.stockOf, quantity = quantityText, state = 'waiting', createdAt = nowText, salt = salt }
if isEarly then
  entry.place, entry.drawSku, entry.drawRank = '0' .. rank, lineSku, rank
else
  entry.place = string.format('1%015.0f', meta.seq + 1)
  if earlier then entry.drawSku, entry.drawRank = earlier.drawSku, earlier.drawRank end
end
later('ZADD', KEY.line, '0', lineMember(entry))
countWaiting(entry, 1)
saveEntry(entry)
commit()
return answer('created', shownEntry(entry))
