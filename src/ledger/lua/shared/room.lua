--- @include sale
-- A sale's waiting room: its state, and how many units are free for those whom it lets in.
-- Defines roomState().

-- An operator may take an item off sale for a moment. Those who hear `sold_out` leave, so the room waits this long for it.
local INACTIVE_ITEM_MS = 300000

-- Counts up to `enough`, so that a large sale is seldom read whole. Also says whether any unit may yet be bought.
local function supply(enough)
  local free, isLeft, counted = 0, false, {}
  local hasActiveItem, hasInactiveUnits = false, false
  for _, sku in ipairs(redis.call('HKEYS', KEY.stock)) do
    local item = stockOf(sku)
    local pool, hasWaitlist = poolOf(item), sale.line == 'waitlist'
    local hasUnits = now < item.closesAt and (hasWaitlist or pool.total > pool.sold)
    hasActiveItem = hasActiveItem or item.active == '1'
    if item.active ~= '1' then
      hasInactiveUnits = hasInactiveUnits or hasUnits
    elseif hasUnits then
      isLeft = true
      if now >= item.opensAt and not counted[pool.sku] then
        counted[pool.sku] = true
        free = hasWaitlist and enough or free + freeUnits(item)
      end
      if free >= enough then break end
    end
  end
  if isLeft or not hasInactiveUnits then return free, isLeft end
  local deactivatedAt = tonumber(redis.call('HGET', KEY.meta, 'deactivatedAt')) or 0
  return 0, not hasActiveItem or now - deactivatedAt < INACTIVE_ITEM_MS
end

local function roomState(room)
  if hasEnded then return 'ended', 0 end
  local free, isLeft = supply(2 * room.admitPerSecond)
  if not isLeft then return 'sold_out', 0 end
  if now < room.opensAt then return 'not_open', 0 end
  if not hasStarted then return 'gathering', 0 end
  if status == 'paused' or room.admitPerSecond == 0 or free == 0 then return 'held', 0 end
  return 'admitting', free
end
