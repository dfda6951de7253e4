#!lua flags=no-writes
--[[
  One consistent reading of a sale's room.

  Returns  the definition, and if it has a room: its state; how many may come in a second; the front, or ''; '1' if that was
           published in this epoch; the passes given; the ms that tickets have stood at the door; when it last said `sold_out`
]]
--- @include room
local definition, front, frontEpoch, passes, queuedMs, soldOutAt =
  unpack(redis.call('HMGET', KEY.meta, 'definition', 'front', 'frontEpoch', 'doorPasses', 'doorQueuedMs', 'roomSoldOutAt'))
if sale.room == '' then return answer(definition) end

local room = cjson.decode(sale.room)
local state, free = roomState(room)
local rate = tostring(math.min(room.admitPerSecond, free))
return answer(definition, state, rate, front or '', frontEpoch == meta.epoch and '1' or '', passes or '0', queuedMs or '0',
  soldOutAt or '0')
