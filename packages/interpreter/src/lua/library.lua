-- Lua 5.1's libraries as Karmada and Argo CD have them, built on Lua 5.4's. Returns the function that makes a script's globals.
local numberText, utcSeconds, kube = ...

local function text(value)
  if type(value) ~= 'number' then return value end
  local whole = math.tointeger(value)
  if whole then return string.format('%d', whole) end
  if value ~= value then return 'NaN' end
  if math.abs(value) == math.huge then return value > 0 and '+Inf' or '-Inf' end
  return numberText(value)
end

local function show(value) return tostring(text(value)) end

-- Where 5.4 wants an integer, 5.1 drops the fraction.
local function whole(value)
  local number = tonumber(value or '')
  if not number then return value end
  return number < 0 and math.ceil(number) or math.floor(number)
end

local function double(value) return value and value + 0.0 end

local function copy(source, changes)
  local result = {}
  for key, value in pairs(source) do result[key] = value end
  for key, value in pairs(changes or {}) do result[key] = value end
  return result
end

-- Order of keys ------------------------------------------------------------------------------------------------------

local ranks = setmetatable({}, { __mode = 'k' })

local function note(target, key)
  if math.type(key) then return end
  local rank = ranks[target] or { 0 }
  ranks[target] = rank
  if not rank[key] then
    rank[1] = rank[1] + 1
    rank[key] = rank[1]
  end
end

local ORDERED = {
  __newindex = function(target, key, value)
    rawset(target, key, value)
    if value ~= nil then note(target, key) end
  end,
}

local function ordered(target, ...)
  for _, key in ipairs({ ... }) do note(target, key) end
  return setmetatable(target, ORDERED)
end

local function checkTable(name, value)
  if type(value) == 'table' then return end
  error("bad argument #1 to '" .. name .. "' (table expected, got " .. type(value) .. ')', 3)
end

-- Numbers ascending, then keys that came with the input by name, then keys in the order in which they were added.
local function orderedPairs(target)
  checkTable('pairs', target)
  local rank, keys = ranks[target] or {}, {}
  for key in next, target do keys[#keys + 1] = key end
  table.sort(keys, function(a, b)
    local numberA, numberB = math.type(a) ~= nil, math.type(b) ~= nil
    if numberA and numberB then return a < b end
    if numberA or numberB then return numberA end
    local rankA, rankB = rank[a] or 0, rank[b] or 0
    if rankA ~= rankB then return rankA < rankB end
    return tostring(a) < tostring(b)
  end)
  local at = 0
  return function()
    repeat at = at + 1 until keys[at] == nil or rawget(target, keys[at]) ~= nil
    if keys[at] ~= nil then return keys[at], rawget(target, keys[at]) end
  end, target, nil
end

-- Libraries ----------------------------------------------------------------------------------------------------------

local function format(template, ...)
  local values, at = { ... }, 0
  return (string.gsub(text(template), '(%%[-+ #0-9.]*)(.?)', function(flags, verb)
    if verb == '%' then return '%' end
    at = at + 1
    local value = values[at]
    if verb == 's' or verb == 'v' then return string.format(flags .. 's', show(value)) end
    if verb == 'q' then return string.format('%q', show(value)) end
    if string.find('cdioxX', verb, 1, true) then value = whole(value) end
    return string.format(flags .. verb, value)
  end))
end

-- Gives each match's start, end and captures. Unlike in 5.4, an empty match may come right after another match.
local function matches(subject, pattern)
  local from, anchored = 1, string.sub(pattern, 1, 1) == '^'
  return function()
    local found = from and { string.find(subject, pattern, from) } or {}
    local first, last = found[1], found[2]
    from = first and not anchored and math.max(first, last) + 1
    if first then return first, last, #found > 2 and { table.unpack(found, 3) } or { string.sub(subject, first, last) } end
  end
end

local function gmatch(subject, pattern)
  local nextMatch = matches(text(subject), text(pattern))
  return function()
    local first, _, captures = nextMatch()
    if first then return table.unpack(captures) end
  end
end

local function substitute(replacement, match, captures)
  if type(replacement) == 'function' then return replacement(table.unpack(captures)) or match end
  if type(replacement) == 'table' then return replacement[captures[1]] or match end
  -- Before any other character, % stands for itself.
  return (string.gsub(text(replacement), '%%([%d%%])', function(mark)
    if mark == '%' then return mark end
    return mark == '0' and match or captures[tonumber(mark)] or error('invalid capture index %' .. mark, 0)
  end))
end

local function gsub(subject, pattern, replacement, most)
  subject, most = text(subject), whole(most) or math.huge
  local parts, from, count = {}, 1, 0
  for first, last, captures in matches(subject, text(pattern)) do
    if count >= most then break end
    parts[#parts + 1] = string.sub(subject, from, first - 1)
    parts[#parts + 1] = text(substitute(replacement, string.sub(subject, first, last), captures))
    from, count = last + 1, count + 1
  end
  return table.concat(parts) .. string.sub(subject, from), count
end

-- Text in arithmetic counts as a double, where 5.4 would make it an integer that wraps around.
for _, event in ipairs({ '__add', '__sub', '__mul', '__mod', '__unm' }) do
  local apply = getmetatable('')[event]
  local function operand(value) return type(value) == 'string' and double(tonumber(value)) or value end
  getmetatable('')[event] = function(a, b) return apply(operand(a), operand(b)) end
end

local strings = {
  byte = function(subject, from, to) return string.byte(text(subject), whole(from), whole(to)) end,
  char = string.char,
  find = function(subject, pattern, from, plain) return string.find(text(subject), text(pattern), whole(from), plain) end,
  format = format,
  gfind = gmatch,
  gmatch = gmatch,
  gsub = gsub,
  len = function(subject) return string.len(text(subject)) end,
  lower = function(subject) return string.lower(text(subject)) end,
  match = function(subject, pattern, from) return string.match(text(subject), text(pattern), whole(from)) end,
  rep = function(subject, times) return string.rep(text(subject), whole(times)) end,
  reverse = function(subject) return string.reverse(text(subject)) end,
  sub = function(subject, from, to) return string.sub(text(subject), whole(from), whole(to)) end,
  upper = function(subject) return string.upper(text(subject)) end,
}

-- Stable, so that equal items keep one order from call to call.
local function sort(list, less)
  less = less or function(a, b) return a < b end
  local places, items = {}, table.move(list, 1, #list, 1, {})
  for i = 1, #items do places[i] = i end
  table.sort(places, function(a, b)
    if a > b then return less(items[a], items[b]) end
    return a < b and not less(items[b], items[a])
  end)
  for i, place in ipairs(places) do list[i] = items[place] end
end

local tables = {
  concat = function(list, separator, from, to)
    local texts = {}
    for i = whole(from) or 1, whole(to) or #list do texts[i] = text(list[i]) end
    return table.concat(texts, text(separator), whole(from) or 1, whole(to) or #list)
  end,
  getn = function(list) return #list end,
  insert = function(list, ...)
    if select('#', ...) < 2 then return table.insert(list, ...) end
    local at, value = ...
    if at > #list then list[whole(at)] = value else table.insert(list, whole(at), value) end
  end,
  maxn = function(list)
    local most = 0
    for key in next, list do
      if math.type(key) and key > most then most = key end
    end
    return most
  end,
  remove = function(list, at)
    at = whole(at) or #list
    if at >= 1 and at <= #list then return table.remove(list, at) end
  end,
  sort = sort,
}

local function extreme(pick)
  return function(...)
    local values = table.pack(...)
    for i = 1, values.n do values[i] = tonumber(values[i] or '') or values[i] end
    return pick(table.unpack(values, 1, values.n))
  end
end

local function fmod(a, b) return math.fmod(a + 0.0, b) end

local maths = copy(math, {
  atan2 = math.atan,
  ceil = function(x) return double(math.ceil(x)) end,
  cosh = function(x) return (math.exp(x) + math.exp(-x)) / 2 end,
  floor = function(x) return double(math.floor(x)) end,
  fmod = fmod,
  frexp = function(x)
    local power = x == 0 and 0 or math.floor(math.log(math.abs(x), 2)) + 1
    return x / 2 ^ power, power
  end,
  ldexp = function(x, power) return x * 2 ^ power end,
  log10 = function(x) return math.log(x, 10) end,
  max = extreme(math.max),
  min = extreme(math.min),
  mod = fmod,
  pow = function(x, power) return x ^ power end,
  sinh = function(x) return (math.exp(x) - math.exp(-x)) / 2 end,
  tanh = function(x) return 1 - 2 / (math.exp(2 * x) + 1) end,
})

-- Always UTC, so that an answer does not depend on where the script runs.
local clock = {
  date = function(template, time) return os.date((string.gsub(template or '%c', '^!?', '!')), whole(time)) end,
  difftime = function(later, earlier) return later - earlier end,
  time = function(at)
    if at == nil then return double(os.time()) end
    return utcSeconds(at.year, at.month, at.day, at.hour or 12, at.min or 0, at.sec or 0)
  end,
}

local base = {
  _VERSION = 'Lua 5.1',
  __ordered = ordered,
  __text = text,
  assert = assert,
  error = error,
  getmetatable = function(value)
    local metatable = type(value) == 'table' and getmetatable(value) or nil
    if metatable ~= ORDERED then return metatable end
  end,
  ipairs = function(list)
    -- 5.4 would take text for an empty list.
    checkTable('ipairs', list)
    return ipairs(list)
  end,
  next = next,
  pairs = orderedPairs,
  pcall = pcall,
  print = function() end,
  rawequal = rawequal,
  rawget = rawget,
  rawset = rawset,
  select = select,
  setmetatable = function(target, metatable)
    -- A finalizer would run during some other script's call.
    if type(metatable) == 'table' and rawget(metatable, '__gc') ~= nil then error('tables cannot have __gc', 2) end
    return setmetatable(target, metatable)
  end,
  tonumber = function(value, radix)
    if radix == nil or radix == 10 then return double(tonumber(value or '')) end
    return double(tonumber(text(value), radix))
  end,
  tostring = show,
  type = type,
  unpack = table.unpack,
  xpcall = xpcall,
}

-- Every call gets its own copies, so that nothing one script does is seen by the next.
return function()
  local modules = { string = copy(strings), table = copy(tables), math = copy(maths), os = copy(clock) }
  local globals = copy(base, modules)
  modules.kube = copy(kube)
  getmetatable('').__index = modules.string
  globals._G = globals
  globals.require = function(name)
    return modules[name] or error("module '" .. tostring(name) .. "' is not available", 2)
  end
  return globals
end
