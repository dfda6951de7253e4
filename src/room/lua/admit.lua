#!lua
--[[
  Gives passes to tickets whose turn has come, in the given order and as far as the rate allows. Safe to repeat.

  ARGV[2]  the tickets, apart by newlines: the holder, when it was issued, '1' if its turn is over, and the account
           if several may be one holder
  ARGV[3]  how many more stand behind them
  ARGV[4]  in how many ms the caller will come again with those that must queue
  Returns  the room's state, or 'no_room'; then for each ticket the end of its pass, 'lapsed', 'taken' if another
           account has the holder's pass, or '' if it must wait
]]
--- @include room
if sale.room == '' then return answer('no_room') end
local room = cjson.decode(sale.room)
local state, free = roomState(room)

-- A token bucket. A full one and five seconds of refill stay below 1.1 times the rate, even at a rate of 1.
local perMs, capacity = 0.96 * room.admitPerSecond / 1000, 0.8 + room.admitPerSecond / 4
local stored = redis.call('HMGET', KEY.meta, 'doorTokens', 'doorAt', 'doorRecent')
local tokens = stored[1] and math.min(capacity, stored[1] + math.max(0, now - stored[2]) * perMs) or capacity

-- The passes of the last second, by the end of each tenth.
local recent, lastSecond = {}, 0
for untilMs, count in string.gmatch(stored[3] or '', '(%d+):(%d+)') do
  if now - untilMs < 1000 and untilMs - now <= 100 then recent[untilMs], lastSecond = tonumber(count), lastSecond + count end
end
local allowed = math.min(math.floor(tokens), free - lastSecond)

local tickets, holders = split(ARGV[2], '\n'), {}
for at, ticket in ipairs(tickets) do holders[at] = firstField(ticket) end
local ends = redis.call('ZMSCORE', KEY.passes, unpack(holders))

-- A JWT counts in seconds.
local endText = digitsOf((math.ceil(now / 1000) + room.passSeconds) * 1000)
local results, given, writes, accountWrites, queued = {}, {}, {}, {}, 0
for at, ticket in ipairs(tickets) do
  local holder, issuedAt, isOver, account = unpack(split(ticket, '\t'))
  local lastEnd = given[holder] or tonumber(ends[at]) or 0
  if lastEnd > now then
    local isTheirs = account == '' or (given[account] or tonumber(redis.call('ZSCORE', KEY.passes, account))) == lastEnd
    results[at] = isTheirs and digitsOf(lastEnd) or 'taken'
  elseif isOver == '1' or tonumber(issuedAt) < lastEnd then
    results[at] = 'lapsed'
  elseif #writes / 2 < allowed then
    results[at], given[holder] = endText, tonumber(endText)
    writes[#writes + 1], writes[#writes + 2] = endText, holder
    if account ~= '' then
      given[account] = given[holder]
      accountWrites[#accountWrites + 1], accountWrites[#accountWrites + 2] = endText, account
    end
  else
    results[at], queued = '', queued + 1
  end
end

local count = #writes / 2
if count > 0 then
  local tenth, texts = digitsOf(math.ceil(now / 100) * 100), {}
  recent[tenth] = (recent[tenth] or 0) + count
  for untilMs, made in pairs(recent) do texts[#texts + 1] = untilMs .. ':' .. made end
  redis.call('HSET', KEY.meta, 'doorTokens', tokens - count, 'doorAt', nowText, 'doorRecent', table.concat(texts, ' '))
  redis.call('HINCRBY', KEY.meta, 'doorPasses', count)
  redis.call('ZADD', KEY.passes, unpack(writes))
  if #accountWrites > 0 then redis.call('ZADD', KEY.passes, unpack(accountWrites)) end
end
if queued > 0 and state == 'admitting' then
  redis.call('HINCRBY', KEY.meta, 'doorQueuedMs', (queued + ARGV[3]) * ARGV[4])
end
return answer(state, unpack(results))
