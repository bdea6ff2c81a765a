LEVELTYPE = { SURVIVAL = "SURVIVAL" }

local function list() return { { text = STRINGS.UI.SANDBOXMENU.MEADOW, data = "MEADOW" } } end
local function level(overrides)
  return function() return { id = "MEADOW", name = "Meadow", desc = "", location = "forest", overrides = overrides } end
end

return {
  GetWorldGenList = list,
  GetSettingsList = list,
  GetDataForWorldGenID = level({ moss = "many" }),
  GetDataForSettingsID = level({ comets = "few" }),
  GetDefaultLevelData = level({ task_set = "ours", layout_mode = "ours" }),
}
