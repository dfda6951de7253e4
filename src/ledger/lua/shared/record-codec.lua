--- @include layout
-- A record is a line of tab-separated fields. Its values stay strings, and null is the empty one.

local function split(text, separator)
  local parts, count, from = {}, 0, 1
  if text == '' then return parts end
  while true do
    local at = string.find(text, separator, from, true)
    count = count + 1
    parts[count] = string.sub(text, from, at and at - 1 or -1)
    if not at then return parts end
    from = at + 1
  end
end

local function decode(fields, record)
  local values, record = split(record, '\t'), {}
  for at = 1, #fields do record[fields[at]] = values[at] or '' end
  return record
end

local function encode(fields, record)
  local values = {}
  for at = 1, #fields do values[at] = record[fields[at]] or '' end
  return table.concat(values, '\t')
end

local function firstField(record)
  return string.match(record, '^[^\t]*')
end

-- The start of a sale's record. Its title and metadata can be long, and no script needs them.
local function rulesOf(definition)
  return string.match(definition, '^' .. string.rep('[^\t]*\t', 13))
end
