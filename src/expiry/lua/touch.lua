#!lua flags=no-writes
--[[
  Answers, and so shows that the sale's server is there and has verified it.
]]
--- @include fence
return answer()
