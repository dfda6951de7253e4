#!lua
--[[
  Puts a batch of buyers in the lines of their items' stock, in order. Safe to repeat. A buyer's limit is judged when a
  unit is free, not here. One who waits in that line already changes their item, and keeps their place.

  ARGV[2]  the most changes that may wait for MySQL
  ARGV[3]  the most entries that may wait
  ARGV[4]  the requests, apart by newlines:
             buyer id, SKU, quantity,
             the SKU of the line as the caller knows it, the salt, and the rank that those two give in its draw,
             'banned', 'not_eligible', 'pass_required', 'outside_region', 'challenge_failed' or '',
             from when the access rules let them buy, or 0 if from the start,
             1 for a rehearsal's crowd, which sees a hidden sale,
             the buyer's `Person` as JSON, or ''
  ARGV[5]  '1' if the caller will flush the new outbox entry itself
  Returns  a result for each request; the outbox entry's changes if they were asked for.
           A result is 'created' or 'replayed' with the entry's record and its position, or a refusal and its detail.
           'other_salt' asks for the rank with the buyer's first salt, which is its detail
]]
--- @include limits
--- @include entries
--- @include people
local room, maxWaiting = roomInBacklog(tonumber(ARGV[2])), tonumber(ARGV[3])
local isEarly = sale.line == 'draw' and not hasStarted
local NOTHING_HELD = { units = 0, bySku = {} }

-- Named first, so that a place that is taken and lost in one batch is added before it is removed.
argumentsOf('ZADD', KEY.line)

-- Gives 'created' or 'replayed' and the entry, or a refusal and its detail.
local function enter(buyerId, sku, quantityText, lineSku, newSalt, rank, objection, fromText, isSimulated, personText)
  local earlier = entryOf(buyerId)
  local stands = earlier and (earlier.state == 'ordered' or isWaiting(earlier))
  if stands and earlier.sku == sku and earlier.quantity == quantityText then return 'replayed', earlier end

  local item = stockOf(sku)
  if sale.visibility == 'hidden' and isSimulated ~= '1' then return 'no_sale' end
  if not item or item.active ~= '1' then return 'no_item' end
  if objection == 'banned' or objection == 'not_eligible' then return objection end
  if earlier and earlier.lossReason == 'removed' then return 'removed' end
  if sale.line == 'off' then return 'no_line' end
  if status == 'ended' or now >= item.closesAt then return 'ended' end
  if status == 'paused' then return status end
  if fromText ~= '0' and tonumber(fromText) > math.max(now, tonumber(sale.startsAt)) then return 'not_started', fromText end
  if not hasStarted and not isEarly then return 'not_started', sale.startsAt end
  -- The pass, the location and the challenge were checked when the place was taken.
  local tally, pool = tallyOf(buyerId), poolOf(item)
  local isChange = stands and earlier.state == 'waiting' and earlier.quantity == quantityText and lineSkuOf(earlier) == pool.sku
  if objection ~= '' and not isChange then return objection end
  if stands and not isChange then return 'other_entry' end

  -- No cancel or expiry could ever make room for an entry that passes a limit by itself.
  local limit = hasLapsedTooOften(tally) and 'lapsed' or passedLimit(NOTHING_HELD, item, tonumber(quantityText))
  if limit then return 'limit_reached', limitDetail(limit, tally, item) end

  if sale.line == 'waitlist' and freeUnits(item) > 0 and pool.waiting == 0 and not isRefusedByGate(item) then
    if now < item.opensAt then return 'not_started', item.slotStartsAt end
    return 'on_sale'
  end
  if pool.sku ~= lineSku then return 'edited' end
  if #changes >= room then return 'backlog' end
  if isChange then
    earlier.sku, earlier.lineSku = sku, item.stockOf
    saveEntry(earlier)
    return 'created', earlier
  end
  if meta.waiting >= maxWaiting then return 'line_full' end

  local salt = earlier and earlier.salt or newSalt
  if isEarly and salt ~= newSalt then return 'other_salt', salt end

  if personText ~= '' or sale.onePer ~= '' then
    local shown = personText ~= '' and cjson.decode(personText)
    local refusal, detail = personRefusal(buyerId, shown)
    if refusal then return refusal, detail end
    takeValues(buyerId, shown)
  end

  -- Their place in a slot's line that is over, but not yet released.
  if earlier and earlier.state == 'waiting' then loseEntry(earlier, 'ended') end

  local entry = { buyerId = buyerId, sku = sku, lineSku = item.stockOf, quantity = quantityText, state = 'waiting', createdAt = nowText, salt = salt }
  if isEarly then
    entry.place, entry.drawSku, entry.drawRank = '0' .. rank, lineSku, rank
  else
    entry.place = string.format('1%015.0f', meta.seq + #changes + 1)
    if earlier then entry.drawSku, entry.drawRank = earlier.drawSku, earlier.drawRank end
  end
  later('ZADD', KEY.line, '0', lineMember(entry))
  countWaiting(entry, 1)
  saveEntry(entry)
  return 'created', entry
end

local requests, buyerIds = split(ARGV[4], '\n'), {}
for at, request in ipairs(requests) do
  requests[at] = split(request, '\t')
  buyerIds[at] = requests[at][1]
end
preloadTallies(buyerIds)
for at, record in ipairs(redis.call('HMGET', KEY.entries, unpack(buyerIds))) do entryRecords[buyerIds[at]] = record end

local results, details = {}, {}
for at, request in ipairs(requests) do results[at], details[at] = enter(unpack(request)) end
local written = commit()

-- A position can be read only after the commit.
for at, outcome in ipairs(results) do
  local detail, position = details[at] or '', ''
  if type(detail) == 'table' then detail, position = shownEntry(detail) end
  results[at] = outcome .. '\r' .. detail .. '\r' .. position
end
return answer(table.concat(results, '\n'), ARGV[5] == '1' and written or '')
