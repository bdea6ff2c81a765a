-- Loads an install's own scripts, and returns what they know of world settings in the shape of `vocabulary.lua`.
-- Text for people is under `label`, `group_label` and `descriptions`, followed by a NUL and its name in the translations.

-- What those scripts expect of the engine: a dedicated server on Linux, with no mods and no saved presets.
local function nothing() end
local function yes() return true end
local function no() return false end
local function none() return {} end
PLATFORM, BRANCH, APP_VERSION = "LINUX_STEAM", "release", "MAPGEN"
print, global, softresolvefilepath = nothing, nothing, nothing
IsConsole, IsPS4, IsXB1, IsRail, IsInFrontEnd, IsNotConsole, IsSteam = no, no, no, no, no, yes, yes
TheNet = setmetatable({ IsDedicated = yes, GetIsServer = yes }, { __index = function() return nothing end })
TheSim, ModManager, package = {}, {}, { loaded = {}, path = "", assetpath = {} }
function stringidsorter(one, other) return one < other end

local function try_require(name)
  if package.loaded[name] == nil then
    local module = load_module("scripts/" .. name:gsub("%.", "/") .. ".lua")
    if module then package.loaded[name] = module(name) or true end
  end
  return package.loaded[name]
end

function require(name)
  return try_require(name) or error("there is no module '" .. name .. "'", 2)
end

for _, name in ipairs({ "class", "util", "constants", "strings", "tuning" }) do try_require(name) end

-- The scripts copy strings as they load, so each is given its name first.
local function name_strings(strings, path)
  for key, value in pairs(strings) do
    if type(value) == "table" then
      name_strings(value, path .. "." .. key)
    elseif type(value) == "string" then
      strings[key] = value .. "\0" .. path .. "." .. key
    end
  end
end
name_strings(STRINGS.UI, "STRINGS.UI")

local Customize, Levels = require("map/customize"), require("map/levels")
CustomPresetManager = { GetPresetIDs = none, IsCustomPreset = no }
Profile = { GetWorldCustomizationPresets = none }

local function sorted_keys(table_)
  local keys = {}
  for key in pairs(table_) do keys[#keys + 1] = key end
  table.sort(keys, function(one, other)
    if type(one) ~= type(other) then return type(one) < type(other) end
    return one < other
  end)
  return keys
end

-- A level without its text, and in an order that does not depend on how the game built it.
local function wordless(level)
  if type(level) ~= "table" then return level end
  local copy = {}
  for _, key in ipairs(sorted_keys(level)) do
    local is_text = level.overrides and type(key) == "string" and (key:match("name$") or key:match("desc$"))
    copy[key] = is_text and key ~= "blocker_blank_room_name" and level.id or wordless(level[key])
  end
  return copy
end

local function values_of(choices)
  local values = {}
  for index, choice in ipairs(choices) do values[index] = choice.data end
  return values
end

local function by_name(rows)
  local found = {}
  for _, row in ipairs(rows) do found[row.name] = row end
  return found
end

local vocabulary = { options = {}, presets = {}, levels = {} }

for _, category in ipairs({ "WorldGen", "WorldSettings" }) do
  local all = Customize["Get" .. category .. "Options"]
  local located = Customize["Get" .. category .. "OptionsWithLocationDefaults"]
  local secondary = by_name(all(nil, false))
  local locations = { forest = by_name(located("forest", true)), cave = by_name(located("cave", true)) }
  for _, row in ipairs(all(nil, true)) do
    local option = {
      name = row.name,
      group = row.group,
      atlas = row.atlas,
      image = row.image,
      worldgen = category == "WorldGen" or nil,
      master_only = not secondary[row.name] or nil,
      default = row.default,
      choices = values_of(row.options),
      label = STRINGS.UI.CUSTOMIZATIONSCREEN[row.name:upper()],
      group_label = row.grouplabel,
      descriptions = {},
    }
    for _, choice in ipairs(row.options) do option.descriptions[choice.data] = choice.text end
    for _, location in ipairs({ "forest", "cave" }) do
      local here = locations[location][row.name]
      option[location] = here and {
        default = here.default ~= row.default and here.default or nil,
        choices = here.options ~= row.options and values_of(here.options) or nil,
      }
    end
    table.insert(vocabulary.options, option)
  end
end

local known = {}
for _, level_type in ipairs(sorted_keys(LEVELTYPE)) do
  for _, list in ipairs({ Levels.GetWorldGenList(level_type), Levels.GetSettingsList(level_type) }) do
    for _, listed in ipairs(list) do
      if not known[listed.data] then
        known[listed.data] = true
        local worldgen, settings = Levels.GetDataForWorldGenID(listed.data), Levels.GetDataForSettingsID(listed.data)
        local preset = { id = listed.data, location = (worldgen or settings).location, label = listed.text }
        preset.worldgen, preset.settings = wordless(worldgen), wordless(settings)
        table.insert(vocabulary.presets, preset)
      end
    end
  end
  vocabulary.levels[level_type:lower()] = wordless(Levels.GetDefaultLevelData(level_type))
end

return vocabulary
