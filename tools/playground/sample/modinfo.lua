local function text(english, chinese)
  return ChooseTranslationTable({ english, zh = chinese })
end

name = text("Miner's Lantern", "矿工提灯")
description = text(
  "A lantern that burns longer and shines further.",
  "一盏烧得更久、照得更远的提灯。")
author = "The dstlua authors"
version = "1.2"
api_version = 10
all_clients_require_mod = true

local function header(label)
  local blank = { description = "", data = 0 }
  return { name = "", label = label,
           options = { blank }, default = 0 }
end

local function range(first, last, step, unit)
  local choices = {}
  for n = first, last, step do
    choices[#choices + 1] =
      { description = n .. unit, data = n }
  end
  return choices
end

configuration_options = {
  header(text("Light", "光照")),
  { name = "radius", default = 4,
    label = text("Radius", "半径"),
    hover = text("How far the light reaches.", "灯光的范围。"),
    options = range(2, 10, 2, text(" tiles", " 格")) },
  { name = "colour", default = "warm",
    label = text("Colour", "颜色"),
    options = {
      { description = text("Warm", "暖色"), data = "warm",
        hover = text("Like a campfire.", "像营火一样。") },
      { description = text("Cold", "冷色"), data = "cold",
        hover = text("Like the moon.", "像月光一样。") },
    } },

  header(text("Fuel", "燃料")),
  { name = "days", default = 1.5,
    label = text("Burns for", "燃烧时间"),
    hover = text("On a full tank.", "加满燃料之后。"),
    options = range(1.5, 6, 1.5, text(" days", " 天")) },
  { name = "fireflies", default = false,
    label = text("Takes fireflies", "可用萤火虫"),
    options = {
      { description = text("No", "否"), data = false },
      { description = text("Yes", "是"), data = true },
    } },
}
