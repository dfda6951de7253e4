#!lua flags=no-writes
--[[
  Runs what every script of a sale begins with, on a sale that does not exist.

  Returns  what the fence answers
]]
--- @include meta
-- Such a sale would end at the fence, before the clock is read.
passesFence = function() return true end
--- @include fence
return answer()
