-- What PUC Lua 5.1 makes of each manifest named in the arguments, in the game's environment.
-- Prints one JSON line for each: {"error": MESSAGE or null, "globals": {...}}.
assert(_VERSION == "Lua 5.1" and not jit, "run this with PUC Lua 5.1")

local function quote(text)
  local escaped = text:gsub('[%z\1-\31"\\]', function(c) return ("\\u%04x"):format(c:byte()) end)
  return '"' .. escaped .. '"'
end

local function number(n)
  if n ~= n then return '"NaN"' end
  if n == math.huge then return '"Infinity"' end
  if n == -math.huge then return '"-Infinity"' end
  return ("%.17g"):format(n)
end

-- The length of the JSON array that stands for `t`, or nil where it needs an object.
local function array_length(t)
  local count, last = 0, 0
  for key in pairs(t) do
    if type(key) ~= "number" or key < 1 or key % 1 ~= 0 then return nil end
    count, last = count + 1, math.max(last, key)
  end
  return last <= math.max(10, 2 * count) and last or nil
end

local encode

local function object(t, open)
  local members = {}
  for key, value in pairs(t) do
    local kind = type(key)
    if type(value) ~= "function" and kind ~= "table" and kind ~= "function" then
      local name = tostring(key)
      if kind == "number" and tonumber(name) ~= key then name = ("%.17g"):format(key) end
      if kind ~= "string" and rawget(t, name) ~= nil then name = "[" .. name .. "]" end
      members[#members + 1] = quote(name) .. ":" .. encode(value, open)
    end
  end
  return "{" .. table.concat(members, ",") .. "}"
end

function encode(value, open)
  local kind = type(value)
  if kind == "string" then return quote(value) end
  if kind == "number" then return number(value) end
  if kind == "boolean" then return tostring(value) end
  if kind ~= "table" or open[value] then return "null" end
  open[value] = true
  local length, items = array_length(value), {}
  for i = 1, length or 0 do items[i] = encode(value[i], open) end
  local json = length and "[" .. table.concat(items, ",") .. "]" or object(value, open)
  open[value] = nil
  return json
end

local function evaluate(path)
  local file = assert(io.open(path, "rb"))
  local chunk, problem = loadstring(file:read("*a"), "=script")
  file:close()

  local presets = {
    locale = "en",
    folder_name = path:match("([^/]+)/[^/]+$"),
    ChooseTranslationTable = function(t) return t.en or t[1] end,
  }
  local globals, ok = {}, false
  for name, value in pairs(presets) do globals[name] = value end
  if chunk then ok, problem = pcall(setfenv(chunk, globals)) end
  for name, value in pairs(presets) do
    if globals[name] == value then globals[name] = nil end
  end
  return '{"error":' .. (ok and "null" or quote(problem)) .. ',"globals":' .. object(globals, {}) .. "}"
end

for _, path in ipairs(arg) do
  io.write(evaluate(path), "\n")
end
