--- @include sale
-- A sale's waiting room: its state, and how many units are free for those whom it lets in.
-- Defines roomState().

-- Counts up to `enough`, so that a large sale is seldom read whole. Also says whether any unit may yet be bought.
local function supply(enough)
  local free, isLeft, counted = 0, false, {}
  for _, sku in ipairs(redis.call('HKEYS', KEY.stock)) do
    local item = stockOf(sku)
    if item.active == '1' and now < item.closesAt then
      local pool, hasWaitlist = poolOf(item), sale.line == 'waitlist'
      isLeft = isLeft or hasWaitlist or pool.total > pool.sold
      if now >= item.opensAt and not counted[pool.sku] then
        counted[pool.sku] = true
        free = hasWaitlist and enough or free + freeUnits(item)
      end
      if isLeft and free >= enough then break end
    end
  end
  return free, isLeft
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
