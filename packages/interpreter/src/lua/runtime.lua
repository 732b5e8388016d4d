-- Runs one script, or one function of it. `host` and `librarySource` are set by worker.ts, and no script can reach them.
local MOST_DEPTH = 150
local MOST_BYTES = 8 * 1024 * 1024

local function escape(character) return string.format('\\u%04x', string.byte(character)) end

local function quote(text) return '"' .. string.gsub(text, '[%c"\\]', escape) .. '"' end

local function encodeTable(value, depth, encode)
  if depth > MOST_DEPTH then error('a table contains itself, or nests deeper than ' .. MOST_DEPTH, 0) end
  local parts, size = {}, 0
  for _ in next, value do size = size + 1 end
  if size == 0 or rawget(value, 1) ~= nil then
    for i = 1, size do
      if rawget(value, i) == nil then error('a list has a gap, or named keys too', 0) end
      parts[i] = encode(rawget(value, i), depth + 1)
    end
    return '[' .. table.concat(parts, ',') .. ']'
  end
  for key, field in next, value do
    if type(key) ~= 'string' then error('a list has a gap, or a key is a ' .. type(key), 0) end
    parts[#parts + 1] = quote(key) .. ':' .. encode(field, depth + 1)
  end
  table.sort(parts)
  return '{' .. table.concat(parts, ',') .. '}'
end

local function encode(value, depth)
  local kind = type(value)
  if kind == 'table' then return encodeTable(value, depth, encode) end
  if kind == 'string' then return quote(value) end
  if kind == 'boolean' then return tostring(value) end
  if kind == 'nil' then return 'null' end
  if kind ~= 'number' then error('a ' .. kind .. ' cannot be part of an answer', 0) end
  if value ~= value or math.abs(value) == math.huge then error('a number is infinite or NaN', 0) end
  return string.format('%.17g', value)
end

local function encodeAll(...)
  local values, parts = table.pack(...), {}
  for i = 1, values.n do parts[i] = encode(values[i], 1) end
  local json = '[' .. table.concat(parts, ',') .. ']'
  if #json > MOST_BYTES then error('the answer is larger than 8 MiB', 0) end
  return json
end

local function decodeAll(expressions) return assert(load('return ' .. expressions, '=input', 't', {}))() end

local function hosted(name)
  return function(...)
    local result, problem = decodeAll(host(name, encodeAll(...)))
    if problem then error(name .. ': ' .. problem, 2) end
    return result
  end
end

local kube = {}
for _, name in ipairs({ 'resourceAdd', 'getResourceQuantity', 'accuratePodRequirements', 'getPodDependencies' }) do
  kube[name] = hosted(name)
end

local newGlobals = assert(load(librarySource, '=library', 't'))(hosted('numberText'), hosted('utcSeconds'), kube)

local function call(source, name, expressions)
  local globals = newGlobals()
  local script = assert(load(source, '=script', 't', globals))
  if not name then
    if not expressions then return '[]' end
    globals.obj = decodeAll(expressions)
    return encodeAll(script())
  end
  script()
  local entry = rawget(globals, name)
  if type(entry) ~= 'function' then error('the script defines no function ' .. name, 0) end
  if not expressions then return '[]' end
  return encodeAll(entry(decodeAll(expressions)))
end

-- Gives a JSON list of the results, or a JSON string that says what went wrong.
function run(source, name, expressions)
  local ok, result = pcall(call, source, name, expressions)
  if ok then return result end
  collectgarbage()
  return quote(type(result) == 'string' and string.sub(result, 1, 1024) or 'the script raised a ' .. type(result))
end
