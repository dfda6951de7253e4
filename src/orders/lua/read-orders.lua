#!lua flags=no-writes
--[[
  Reads a batch of orders: at least one, and then as many as fit a bounded reply.

  ARGV[2]  their ids, apart by newlines
  Returns  a line for each, in order: its record, or nothing if there is no such order
]]
--- @include fence
local MAX_BYTES = 1024 * 1024

local records, bytes = {}, 0
for id in string.gmatch(ARGV[2], '%d+') do
  local record = redis.call('HGET', KEY.orders, id) or ''
  records[#records + 1], bytes = record, bytes + #record
  if bytes > MAX_BYTES then break end
end
return answer(table.concat(records, '\n'))
