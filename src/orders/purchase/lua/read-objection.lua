#!lua flags=no-writes
--[[
  What only Redis knows against a buyer.

  ARGV[2]  the buyer id
  ARGV[3]  their `Person` as JSON, or ''
  Returns  the refusal that their purchase would get for it, or ''
]]
--- @include entries
--- @include people
local entry = entryOf(ARGV[2])
if entry and entry.lossReason == 'removed' then return answer('removed') end
return answer(ARGV[3] ~= '' and personRefusal(ARGV[2], cjson.decode(ARGV[3])) or '')
