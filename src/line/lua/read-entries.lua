#!lua flags=no-writes
--[[
  ARGV[2]  buyer ids, apart by newlines
  Returns  for each the entry's record and its position, either of which may be ''
]]
--- @include entries
local reply = answer()
for at, buyerId in ipairs(split(ARGV[2], '\n')) do
  local entry = entryOf(buyerId)
  reply[2 * at], reply[2 * at + 1] = '', ''
  if entry then reply[2 * at], reply[2 * at + 1] = shownEntry(entry) end
end
return reply
