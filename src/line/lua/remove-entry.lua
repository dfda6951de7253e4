#!lua flags=allow-oom
--[[
  Takes a buyer out of the line for good, on an operator's word. Safe to repeat.

  ARGV[2]  the buyer id
  Returns  the entry's record, or nothing if there is none
]]
--- @include entries
return answer(takeOutOfLine(ARGV[2], 'removed'))
