#!lua flags=no-writes
--[[
  One consistent reading of a sale.

  ARGV[2]  the epoch, and
  ARGV[3]  the version, whose item texts the caller has
  Returns  the definition, the stock records, and the item records unless the caller has them
]]
--- @include sale
local isKnown = meta.epoch == ARGV[2] and sale.version == ARGV[3]
return answer(
  redis.call('HGET', KEY.meta, 'definition'),
  table.concat(redis.call('HVALS', KEY.stock), '\n'),
  isKnown and '' or table.concat(redis.call('HVALS', KEY.items), '\n')
)
