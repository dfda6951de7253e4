#!lua flags=allow-oom
--[[
  Takes one process's word on whether it could take a payment promptly, and says when that last was not so. Safe to repeat.

  KEYS[1]  a hash: `outageEndedAt`, `busyEndedAt`, and `seenAt promptAt state` by the id of each API process
  ARGV[2]  the process's id
  ARGV[3]  'able'; 'unable', without MySQL; 'gone', to sign off; or '' from one that takes no payments
  ARGV[4]  for how many ms a connection may have been waiting for it
  ARGV[5]  how many ms ago it last left one waiting for long, or ''
  ARGV[6]  '1' if its last pulse failed
  ARGV[7]  and on: silent processes that are only cut off from Redis, and so not frozen
  Returns  Redis's time; 1 if some process is able; when the last outage ended; when the last busy time ended;
           since when a connection may have been waiting for some process; and the ids of the silent ones
]]
--- @include stall-times
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local id, state = ARGV[2], ARGV[3]

local fields, processes, ended = redis.call('HGETALL', KEYS[1]), {}, { outageEndedAt = 0, busyEndedAt = 0 }
for at = 1, #fields, 2 do
  local seenAt, promptAt, itsState = string.match(fields[at + 1], '(%d+) (%d+) (%a+)')
  if seenAt then
    processes[fields[at]] = { seenAt = tonumber(seenAt), promptAt = tonumber(promptAt), state = itsState }
  else
    ended[fields[at]] = tonumber(fields[at + 1])
  end
end

local function noteEnd(name, at)
  if at <= ended[name] then return end
  ended[name] = at
  redis.call('HSET', KEYS[1], name, at)
end

local function forget(one)
  processes[one] = nil
  redis.call('HDEL', KEYS[1], one)
end

local function isSilent(process)
  return now - process.seenAt > LONG_WAIT_MS
end

local function isAnyAble()
  for _, process in pairs(processes) do
    if process.state == 'able' and not isSilent(process) then return true end
  end
  return false
end

for at = 7, #ARGV do
  if processes[ARGV[at]] and isSilent(processes[ARGV[at]]) then forget(ARGV[at]) end
end
for one, process in pairs(processes) do
  if now >= process.seenAt + FROZEN_MS then
    noteEnd('busyEndedAt', process.seenAt + FROZEN_MS)
    forget(one)
  end
end

-- A new or emptied Redis knows no process, so a boot, an upgrade and a wipe all end an outage here.
-- A process that had both stores all along was only slow to speak, which strangers can bring about.
if state == 'able' and not isAnyAble() then
  local wasOnlyBusy = processes[id] and processes[id].state == 'able' and ARGV[6] ~= '1'
  noteEnd(wasOnlyBusy and 'busyEndedAt' or 'outageEndedAt', now)
end
if ARGV[5] ~= '' then noteEnd('busyEndedAt', now - ARGV[5]) end

if state == 'gone' then
  forget(id)
elseif state ~= '' then
  -- A longer wait is a busy time, and has been noted.
  processes[id] = { seenAt = now, promptAt = now - math.min(ARGV[4], LONG_WAIT_MS), state = state }
  redis.call('HSET', KEYS[1], id, now .. ' ' .. processes[id].promptAt .. ' ' .. state)
end

local promptAt, silent = now, {}
for one, process in pairs(processes) do
  promptAt = math.min(promptAt, process.promptAt)
  if isSilent(process) then silent[#silent + 1] = one end
end
return { now, isAnyAble() and 1 or 0, ended.outageEndedAt, ended.busyEndedAt, promptAt, silent }
