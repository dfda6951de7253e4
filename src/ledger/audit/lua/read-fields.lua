#!lua flags=no-writes
--[[
  Reads fields of one of the sale's hashes, for the audit.

  ARGV     the key's name, the fields on lines of their own
  Returns  each value or ''. For orders, the deadline and a tab come first
]]
--- @include fence
--- @include record-codec
local fields, reply = split(ARGV[3], '\n'), answer()
local values = redis.call('HMGET', KEY[ARGV[2]], unpack(fields))
local deadlines = ARGV[2] == 'orders' and redis.call('ZMSCORE', KEY.deadlines, unpack(fields))
for at = 1, #fields do
  reply[at + 1] = values[at] and deadlines and (deadlines[at] or '') .. '\t' .. values[at] or values[at] or ''
end
return reply
