--- @include sale
-- A value belongs to the first buyer who gets an order or an entry with it. `shown` is a `Person` of people/person.ts.
-- Defines personRefusal(), takeValues().

local MAX_VALUES = 50
local people, owners = {}, {}

local function personOf(buyerId)
  people[buyerId] = people[buyerId] or decode(FIELDS.person, redis.call('HGET', KEY.people, buyerId) or buyerId)
  return people[buyerId]
end

-- False if the value is free.
local function ownerOf(digest)
  if owners[digest] == nil then owners[digest] = redis.call('HGET', KEY.owners, digest) end
  return owners[digest]
end

-- Nothing if the buyer may go on, or else a refusal and its detail.
local function personRefusal(buyerId, shown)
  -- The caller's lease is from before an edit, so these are not the values that count.
  if not shown or shown.onePer ~= sale.onePer then return 'edited' end
  local person = personOf(buyerId)
  local hasCode = person.invitationId ~= ''
  if shown.code and (shown.withoutCodeMs or math.huge) > math.max(now, tonumber(sale.startsAt)) then
    local owner = ownerOf(shown.code)
    if owner and owner ~= buyerId then return 'code_used' end
    if not owner and hasCode then return 'limit_reached', 'person' end
  end
  local count = #split(person.digests, ' ') - (hasCode and 1 or 0)
  for _, digest in ipairs(shown.values) do
    local owner = ownerOf(digest)
    if not owner then count = count + 1 end
    if (owner and owner ~= buyerId) or count > MAX_VALUES then return 'limit_reached', 'person' end
  end
end

-- For a buyer whom personRefusal() has passed.
local function takeValues(buyerId, shown)
  local person = personOf(buyerId)
  local before = person.digests
  local function take(digest)
    owners[digest] = buyerId
    person.digests = person.digests == '' and digest or person.digests .. ' ' .. digest
    later('HSET', KEY.owners, digest, buyerId)
  end
  if shown.code and person.invitationId == '' and not ownerOf(shown.code) then
    person.invitationId = shown.invitationId
    take(shown.code)
  end
  for _, digest in ipairs(shown.values) do
    if not ownerOf(digest) then take(digest) end
  end
  if person.digests == before then return end
  local record = encode(FIELDS.person, person)
  later('HSET', KEY.people, buyerId, record)
  addChange('person', record)
end
