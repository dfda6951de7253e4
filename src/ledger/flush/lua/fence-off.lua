#!lua flags=allow-oom
--[[
  Stops this server from selling a sale until it is verified again.

  ARGV     the epoch that MySQL refused. A sale that has been verified since is left alone
]]
--- @include layout
if redis.call('HGET', KEY.meta, 'epoch') == ARGV[2] then redis.call('HDEL', KEY.meta, 'server') end
