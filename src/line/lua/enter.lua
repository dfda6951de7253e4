#!lua
--[[
  Puts a buyer in a SKU's line. Safe to repeat. The buyer's limit is judged when a unit is free, not here.

  ARGV     buyer id, SKU, quantity, the rank that they would have in a draw, 'banned' or 'outside_region' or '',
           the most changes that may wait for MySQL, the most entries that may wait
  Returns  'created' or 'replayed' with the entry's record and its position, or a refusal and its detail
]]
--- @include orders
--- @include entries
local buyerId, sku, quantityText, rank, objection = ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]

local earlier = entryOf(buyerId)
local isOpen = not hasEnded and sale.line ~= 'off'
local stands = earlier and (earlier.state == 'ordered' or (earlier.state == 'waiting' and isOpen))
if stands and earlier.sku == sku and earlier.quantity == quantityText then
  return answer('replayed', shownEntry(earlier))
end

local item = stockOf(sku)
local isEarly = sale.line == 'draw' and not hasStarted
if sale.visibility == 'hidden' then return answer('no_sale') end
if not item or item.active ~= '1' then return answer('no_item') end
if objection == 'banned' then return answer(objection) end
if sale.line == 'off' then return answer('no_line') end
if status == 'ended' or status == 'paused' then return answer(status) end
if not hasStarted and not isEarly then return answer('not_started', sale.startsAt) end
if objection ~= '' then return answer(objection) end
if stands then return answer('other_entry') end

local tally = tallyOf(buyerId)
if hasLapsedTooOften(tally) then return answer('limit_reached', idsAgainst('lapsed', tally, sku)) end
-- No cancel or expiry could ever make room for such an entry.
local limit = passedLimit({ units = 0, bySku = {} }, item, tonumber(quantityText))
if limit then return answer('limit_reached', idsAgainst(limit, tally, sku)) end

local isHeld = (tonumber(redis.call('HGET', KEY.holds, sku)) or 0) > now
if sale.line == 'waitlist' and freeUnits(item) > 0 and item.waiting == 0 and not isHeld then return answer('on_sale') end
if meta.seq - meta.flushed >= tonumber(ARGV[7]) then return answer('backlog') end
if meta.waiting >= tonumber(ARGV[8]) then return answer('line_full') end

local entry = { buyerId = buyerId, sku = sku, quantity = quantityText, state = 'waiting', createdAt = nowText }
if isEarly then
  entry.place, entry.drawSku, entry.drawRank = '0' .. rank, sku, rank
else
  entry.place = string.format('1%015.0f', meta.seq + 1)
  if earlier then entry.drawSku, entry.drawRank = earlier.drawSku, earlier.drawRank end
end
later('ZADD', KEY.line, '0', lineMember(entry))
countWaiting(entry, 1)
saveEntry(entry)
commit()
return answer('created', shownEntry(entry))
