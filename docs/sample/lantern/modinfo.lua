local function text(english, chinese)
  return ChooseTranslationTable({ english, zh = chinese })
end

name = text("Lantern", "提灯")
description = text("A brighter lantern.", "更亮的提灯。")
author = "The dstlua authors"
version = "1.0"
api_version = 10

local radii = {}
for radius = 4, 8, 4 do
  radii[#radii + 1] = { description = radius .. text(" tiles", " 格"), data = radius }
end

configuration_options = {
  { name = "radius", label = text("Light radius", "光照半径"), options = radii, default = 4 },
}
