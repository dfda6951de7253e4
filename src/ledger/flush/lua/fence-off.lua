#!lua flags=allow-oom
--[[
  Stops this server from selling a sale until it is verified again.

  ARGV[2]  the epoch that MySQL refused, or '' for any. A sale that has been verified since is left alone
]]
--- @include layout
if ARGV[2] == '' or redis.call('HGET', KEY.meta, 'epoch') == ARGV[2] then redis.call('HDEL', KEY.meta, 'verifiedOn') end
