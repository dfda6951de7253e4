--- @include layout
-- A record is tab-separated fields. Its values stay strings, and null is the empty one.
-- Defines split(), decode(), encode(), firstField(), rulesOf(), digitsOf().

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

-- Also gives the values as a list.
local function decode(fields, record)
  local names, values, decoded = fields.names, split(record, '\t'), {}
  for at = 1, #names do decoded[names[at]] = values[at] or '' end
  return decoded, values
end

-- Added fields that are empty are left off the end.
local function encode(fields, decoded)
  local names, values = fields.names, {}
  local last = #names
  while last > fields.width and (decoded[names[last]] or '') == '' do last = last - 1 end
  for at = 1, last do values[at] = decoded[names[at]] or '' end
  return table.concat(values, '\t')
end

local function firstField(record)
  return string.match(record, '^[^\t]*')
end

-- A sale's record without the fields that can be long, and that no script needs.
local function rulesOf(definition)
  local rules = decode(FIELDS.sale, definition)
  rules.seed, rules.regionIds, rules.title, rules.metadata, rules.access, rules.personKey = '', '', '', '', '', ''
  return encode(FIELDS.sale, rules)
end

-- Lua would write a number of more than 14 digits with an exponent.
local function digitsOf(number)
  return string.format('%.0f', number)
end
