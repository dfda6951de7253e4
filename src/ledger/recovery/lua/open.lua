#!lua flags=allow-oom
--[[
  The last step of a verify: from here on the sale passes the fence on this server. Safe to repeat.

  ARGV[2]  the server
  ARGV[3]  the epoch
  ARGV[4]  how many chunks were loaded
  Returns  'open' or 'moved'
]]
--- @include verify-step
if meta.epoch ~= ARGV[3] or redis.call('HGET', KEY.meta, 'chunks') ~= ARGV[4] then return 'moved' end

redis.call('HSET', KEY.meta, 'verifiedOn', server, 'state', meta.state == 'loading' and 'open' or meta.state)
if isInfoHidden then redis.call('HSET', KEY.meta, server, 1) end
return 'open'
