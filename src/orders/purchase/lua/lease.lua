#!lua flags=allow-oom
--[[
  Gives a gate the right to refuse by itself for a moment. What it may refuse is sold to nobody until then.

  ARGV[2]  the epoch that the gate knows
  ARGV[3]  the version that it knows
  ARGV[4]  how many groups of winners it has
  ARGV[5]  '1' if it wants winners even while all is on sale
  ARGV[6]  the mark of the last change that it knows of
  Returns  the status; the lease's length in ms; the definition and the stock records, unless the gate knows them;
           each SKU that cannot be bought, with '1' if units may return; and, if there is anything to refuse,
           more winners, how many groups the gate has with them, and '1' if that is all
]]
--- @include sale
local WINNER_BYTES = 256 * 1024

local turnsAt = (not hasStarted and tonumber(sale.startsAt)) or (not hasEnded and tonumber(sale.endsAt)) or math.huge
local leasedUntil = math.min(now + LEASE_MS, turnsAt)
-- A silent failover can lose changes within one epoch. What the gate knows holds only if its mark is in this history.
local slot = string.match(ARGV[6], '%.(%d+)%.')
local isSameHistory = meta.epoch == ARGV[2]
  and (not slot or ARGV[6] == meta.mark or redis.call('HGET', KEY.meta, 'mark:' .. slot) == ARGV[6])
local isKnown = isSameHistory and sale.version == ARGV[3]

-- A thousand items are too many to decode five times a second, so their fields are matched.
local COUNTERS = '^[^\t]*\t(%-?%d+)\t(%-?%d+)\t(%-?%d+)\t(%-?%d+)'
local OWNER = '^' .. string.rep('[^\t]*\t', FIELDS.stock.width) .. '([^\t]+)'

local stockRecords, empty, refused = redis.call('HVALS', KEY.stock), {}, {}
if status == 'live' then
  for _, record in ipairs(stockRecords) do
    local owner = string.match(record, OWNER)
    local total, reserved, sold, waiting = string.match(owner and redis.call('HGET', KEY.stock, owner) or record, COUNTERS)
    local free = total - reserved - sold
    if free <= 0 or (waiting ~= '0' and isLineAhead(stockOf(firstField(record)))) then
      local sku = firstField(record)
      empty[#empty + 1] = sku .. ((reserved ~= '0' or free > 0) and '\t1' or '\t')
      refused[#refused + 1] = sku
      refused[#refused + 1] = leasedUntil
    end
  end
  if #refused > 0 then redis.call('HSET', KEY.holds, unpack(refused)) end
elseif status ~= 'ended' then
  redis.call('HSET', KEY.meta, 'leasedStatus', status, 'leasedUntil', leasedUntil)
end

local winners, groups, bytes, isAll = {}, isSameHistory and tonumber(ARGV[4]) or 0, 0, false
if status ~= 'live' or #empty > 0 or ARGV[5] == '1' then
  while not isAll and bytes < WINNER_BYTES and #winners < 5000 do
    local page = redis.call('LRANGE', KEY.winners, groups, groups + 99)
    for _, group in ipairs(page) do
      winners[#winners + 1] = group
      bytes = bytes + #group
    end
    groups, isAll = groups + #page, #page < 100
  end
end

return answer(
  status,
  tostring(leasedUntil - now),
  isKnown and '' or redis.call('HGET', KEY.meta, 'definition'),
  isKnown and '' or table.concat(stockRecords, '\n'),
  table.concat(empty, '\n'),
  table.concat(winners, '\n'),
  tostring(groups),
  isAll and '1' or ''
)
