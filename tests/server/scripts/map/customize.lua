local words = STRINGS.UI.SANDBOXMENU
local amounts = { { text = words.FEW, data = "few" }, { text = words.MANY, data = "many" } }

local function row(name, default)
  return { name = name, group = "sky", grouplabel = words.SKY, default = default, options = amounts,
    atlas = "images/sky.xml", image = name .. ".tex" }
end

return {
  GetWorldGenOptions = function() return { row("moss", "few") } end,
  GetWorldGenOptionsWithLocationDefaults = function(location)
    return { row("moss", location == "cave" and "many" or "few") }
  end,
  GetWorldSettingsOptions = function(_, is_master) return { is_master and row("comets", "many") or nil } end,
  GetWorldSettingsOptionsWithLocationDefaults = function(location)
    return { location == "forest" and row("comets", "many") or nil }
  end,
}
