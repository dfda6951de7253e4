--- @include meta
-- A step of a verify holds only on the server that was inspected, and only while no later verify has begun.
-- ARGV[2] is that server, and ARGV[3] the new epoch.
-- Defines nothing. It may end the script with 'moved'.
if server ~= ARGV[2] or tonumber(meta.epoch) > tonumber(ARGV[3]) then return 'moved' end
