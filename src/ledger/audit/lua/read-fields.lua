#!lua flags=no-writes
--[[
  Reads fields of one of the sale's hashes, for the audit.

  ARGV     the key's name, the fields on lines of their own
  Returns  each value or ''. For orders, the deadline and a tab come first. A person has only the digests that lead
           back to them, and an owner is given only if their record lacks the digest
]]
--- @include fence
--- @include record-codec
local fields, reply = split(ARGV[3], '\n'), answer()
local values = redis.call('HMGET', KEY[ARGV[2]], unpack(fields))
local deadlines = ARGV[2] == 'orders' and redis.call('ZMSCORE', KEY.deadlines, unpack(fields))

local function withOwnedDigests(record)
  local person, owned = decode(FIELDS.person, record), {}
  for _, digest in ipairs(split(person.digests, ' ')) do
    if redis.call('HGET', KEY.owners, digest) == person.buyerId then owned[#owned + 1] = digest end
  end
  person.digests = table.concat(owned, ' ')
  return encode(FIELDS.person, person)
end

local function hasDigest(buyerId, digest)
  return string.find(redis.call('HGET', KEY.people, buyerId) or '', digest, 1, true)
end

for at = 1, #fields do
  if values[at] and ARGV[2] == 'people' then values[at] = withOwnedDigests(values[at]) end
  if values[at] and ARGV[2] == 'owners' and hasDigest(values[at], fields[at]) then values[at] = false end
  reply[at + 1] = values[at] and deadlines and (deadlines[at] or '') .. '\t' .. values[at] or values[at] or ''
end
return reply
