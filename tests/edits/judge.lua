-- A second implementation of what edits mean, for Lua 5.1 and 5.2. The test appends a call of `judge`
-- for each edit. An object is { members = { {name, value}, ... } }, an array { items = {...} }.
local null, failures, judged = {}, {}, 0

local function evaluate(text)
  text = text:gsub("^\239\187\191", ""):gsub("^KLEI     1 ", "")
  return assert(setfenv and setfenv(assert(loadstring(text)), {}) or load(text, "file", "t", {}))()
end

local function copy(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for key, inner in pairs(value) do result[key] = copy(inner) end
  return result
end

local function equal(one, other)
  if type(one) == "function" then return type(other) == "function" end
  if type(one) ~= "table" or type(other) ~= "table" then return one == other end
  for key in pairs(one) do if not equal(one[key], other[key]) then return false end end
  for key in pairs(other) do if one[key] == nil then return false end end
  return true
end

local function as_table(value) return type(value) == "table" and value or {} end

local function key_named(old, name)
  if old[name] ~= nil then return name end
  for key in pairs(old) do if tostring(key) == name then return key end end
  local inside = name:match("^%[(.*)%]$")
  if inside == "true" or inside == "false" then return inside == "true" end
  return inside and tonumber(inside) or name
end

local function applied(old, json, merges)
  if json == null then return nil elseif type(json) ~= "table" then return json end
  old = as_table(old)
  local result = merges and json.members and copy(old) or {}
  for index, item in ipairs(json.items or {}) do result[index] = applied(old[index], item, false) end
  for _, member in ipairs(json.members or {}) do
    local key = key_named(old, member[1])
    result[key] = applied(old[key], member[2], merges)
  end
  return result
end

local function folder(key) return (tostring(key):gsub("^%d+$", "workshop-%0")) end

local function spellings(file, id)
  local keys = {}
  for key in pairs(file) do
    if type(key) ~= "boolean" and folder(key) == folder(id) then keys[#keys + 1] = key end
  end
  return #keys > 0 and keys or { folder(id) }
end

-- Sets a setting under every spelling that has it. If none has, any one may get it: the edit's choice
-- is read from `new`.
local function assign(file, new, id, holder, name, json)
  local keys, chosen = spellings(file, id), {}
  local function settings(root, key)
    return as_table(holder and as_table(root[key])[holder] or not holder and root[key])
  end
  local function has(root, key) return settings(root, key)[key_named(settings(root, key), name)] ~= nil end
  for _, key in ipairs(keys) do if has(file, key) then chosen[#chosen + 1] = key end end
  if #chosen == 0 and json ~= null then
    chosen[1] = keys[1]
    for _, key in ipairs(keys) do if has(new, key) then chosen[1] = key end end
  end
  for _, key in ipairs(chosen) do
    local inner = settings(file, key)
    local setting = key_named(inner, name)
    inner[setting] = applied(inner[setting], json, false)
    file[key] = holder and as_table(file[key]) or inner
    if holder then file[key][holder] = inner end
  end
end

local function judge(before, after, action, ids, json)
  local file, new = copy(evaluate(before)) or {}, evaluate(after) or {}
  if action == "patch" then file = applied(file, json, true) end
  for _, id in ipairs(ids.items) do
    for _, key in ipairs(spellings(file, id)) do
      if action == "remove" then file[key] = nil end
      if action == "switch" and type(file[key]) ~= "table" then file[key] = { enabled = json } end
    end
    if action == "switch" then assign(file, new, id, nil, "enabled", json) end
    for _, member in ipairs(action == "set" and json.members or {}) do
      assign(file, new, id, "configuration_options", member[1], member[2])
    end
  end
  judged = judged + 1
  if not equal(file, new) then failures[#failures + 1] = action .. " of\n" .. before .. "\ngave\n" .. after end
end

local function verdict() return failures[1] or judged .. " right" end
