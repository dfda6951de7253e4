#!lua flags=allow-oom
--[[
  Takes a buyer out of the line for good, on an operator's word. Safe to repeat.

  ARGV[2]  the buyer id
  Returns  the entry's record, or nothing if there is none
]]
--- @include entries
local entry = entryOf(ARGV[2])
if not entry then return answer() end

if isWaiting(entry) then
  -- A draw that has been published never changes.
  if not hasStarted then entry.drawSku, entry.drawRank = '', '' end
  loseEntry(entry, 'removed')
  commit()
end
return answer(shownEntry(entry))
