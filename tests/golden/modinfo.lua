local function count(...)
  return arg.n .. " \(" .. locale .. "\)"
end
name = count(1, nil, 3)
configuration_options = {}
for index = 1, 2 do
  local label = ("option_%d"):format(index):gsub("_", function() return " " end)
  configuration_options[index] = { name = label, options = { { description = "Off", data = false } }, default = false }
end
