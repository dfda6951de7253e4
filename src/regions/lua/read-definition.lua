#!lua flags=no-writes
--[[
  A sale's definition, with the edits that MySQL does not have yet.

  Returns  the definition
]]
--- @include sale
return answer(redis.call('HGET', KEY.meta, 'definition'))
