--[[
  Drives wrk, on one thread, and prints one line of JSON.

  It stops sending at a time or a count and then waits for the last reply, so every request sent is accounted for.

  Arguments  head, tail   the request, around one record
             file         records of equal size, each a token and a retry key
             offset, size where the unused records start, and the bytes of each; 0 for a request that takes none
             seconds, count, rate   the limits; a rate of 0 sends as fast as replies come
             settle_ms    the wait between connecting and the first request
]]
local ffi = require('ffi')
ffi.cdef([[
  typedef struct { long seconds; long nanoseconds; } moment;
  int clock_gettime(int clock, moment *result);
  int usleep(unsigned microseconds);
  int getpid(void);
  int kill(int pid, int signal);
]])
local CLOCK_MONOTONIC, SIGINT = 1, 2
local moment = ffi.new('moment')

local function now()
  ffi.C.clock_gettime(CLOCK_MONOTONIC, moment)
  return tonumber(moment.seconds) + tonumber(moment.nanoseconds) / 1e9
end

local head, tail, records, size, seconds, count, rate, settle_ms, main_thread
local is_trial = true
local scheduled = 0

-- Globals, which `done` can read from its own Lua state.
sent, answered, started_at, ended_at, bare_503s, statuses = 0, 0, nil, nil, 0, {}

-- Node accepts one connection for each turn of its event loop. Started at once, a short run would mostly time that.
local function start_once()
  if started_at then return end
  ffi.C.usleep(settle_ms * 1000)
  started_at = now()
end

local function has_finished(at)
  return sent >= count or at - started_at >= seconds
end

local function stop_if_all_answered()
  -- wrk sleeps out its whole duration unless it is interrupted.
  if answered == sent then ffi.C.kill(ffi.C.getpid(), SIGINT) end
end

function setup(thread)
  main_thread = thread
end

function init(args)
  head, tail, size = args[1], args[2], tonumber(args[5])
  seconds, count, rate, settle_ms = tonumber(args[6]), tonumber(args[7]), tonumber(args[8]), tonumber(args[9])
  records = assert(io.open(args[3], 'rb'))
  records:seek('set', tonumber(args[4]))
  if rate > 0 then
    -- One timetable for all connections, so that a slow reply does not lower the rate.
    function delay()
      start_once()
      scheduled = scheduled + 1
      return math.max(0, (started_at + scheduled / rate - now()) * 1000)
    end
  end
end

function request()
  -- wrk asks for one request that it only parses.
  if is_trial then
    is_trial = false
    return 'GET / HTTP/1.1\r\n\r\n'
  end
  start_once()
  if has_finished(now()) then
    stop_if_all_answered()
    return ''
  end
  sent = sent + 1
  return head .. records:read(size) .. tail
end

function response(status, headers)
  answered, ended_at = answered + 1, now()
  statuses[status] = (statuses[status] or 0) + 1
  if status == 503 and not (headers['retry-after'] or headers['Retry-After']) then bare_503s = bare_503s + 1 end
  if has_finished(ended_at) then stop_if_all_answered() end
end

function done(summary, latency)
  local function get(name) return main_thread:get(name) end
  local counts = {}
  for status, times in pairs(get('statuses')) do counts[#counts + 1] = string.format('"%d":%d', status, times) end
  local errors = summary.errors
  print(string.format(
    '{"sent":%d,"statuses":{%s},"bare503s":%d,"socketErrors":%d,"seconds":%f,"secondsAgo":%f,"p50Ms":%f,"p99Ms":%f,"cpuSeconds":%f}',
    get('sent'), table.concat(counts, ','), get('bare_503s'), errors.connect + errors.read + errors.write,
    (get('ended_at') or 0) - (get('started_at') or 0), now() - (get('ended_at') or 0),
    latency:percentile(50) / 1000, latency:percentile(99) / 1000, os.clock()
  ))
end
