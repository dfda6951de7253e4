#!lua flags=no-writes
--[[
  Reads the oldest entries of the outbox: at least one, and then as many as fit.

  ARGV[2]  the most changes
  ARGV[3]  the most bytes
  Returns  for each entry the sequence number before it, its last one, its mark, and its changes
]]
--- @include fence
local maxChanges, maxBytes = tonumber(ARGV[2]), tonumber(ARGV[3])
local reply, bytes, seq = answer(), 0, meta.flushed
-- An entry that is read and does not fit costs as much as one that does, so large ones are read one by one.
local isBulky = meta.bytes - meta.flushedBytes > 1024 * (meta.seq - meta.flushed)

while seq < meta.seq do
  local entries = redis.call('XRANGE', KEY.outbox, (seq + 1) .. '-0', '+', 'COUNT', isBulky and 1 or 20)
  if #entries == 0 then break end
  for _, entry in ipairs(entries) do
    local last, changes = string.match(entry[1], '^%d+'), entry[2][2]
    seq, bytes = tonumber(last), bytes + #changes
    if #reply > 1 and (seq - meta.flushed > maxChanges or bytes > maxBytes) then return reply end
    local count = #reply
    reply[count + 1], reply[count + 2], reply[count + 3], reply[count + 4] = entry[2][1], last, entry[2][4], changes
  end
end
return reply
