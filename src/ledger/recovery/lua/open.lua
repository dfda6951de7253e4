#!lua flags=allow-oom
--[[
  The last step of a verify: from here on the sale passes the fence on this server. Safe to repeat.

  ARGV[2]  the server
  ARGV[3]  the epoch
  ARGV[4]  how many chunks were loaded
  ARGV[5]  the sale's format
  Returns  'open' or 'moved'
]]
--- @include verify-step
if meta.epoch ~= ARGV[3] or redis.call('HGET', KEY.meta, 'chunks') ~= ARGV[4] then return 'moved' end

redis.call('HSET', KEY.meta, 'format', math.max(meta.format, tonumber(ARGV[5])))
redis.call('HSET', KEY.meta, 'server', server, 'state', meta.state == 'loading' and 'open' or meta.state)
if isInfoHidden then redis.call('HSET', KEY.meta, server, 1) end
return 'open'
