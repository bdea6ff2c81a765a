-- Building text: a serializer with a buffer, formatted report lines, and `..` in a loop.
local function serialize(value, buffer, indent)
  if type(value) == "table" then
    buffer[#buffer + 1] = "{\n"
    for _, item in ipairs(value) do
      buffer[#buffer + 1] = indent .. "  "
      serialize(item, buffer, indent .. "  ")
      buffer[#buffer + 1] = ",\n"
    end
    buffer[#buffer + 1] = indent .. "}"
  else
    buffer[#buffer + 1] = type(value) == "string" and string.format("%q", value) or tostring(value)
  end
  return buffer
end

local rounds = 660
local checksum = 0
for round = 1, rounds do
  local rows, report = {}, ""
  for id = 1, 100 do
    local name = "item_" .. id .. "_" .. round
    rows[id] = { name, id * round, id % 2 == 0, { id + 0.5, name:upper() } }
    report = report .. string.format("%-16s %5d %8.2f %s\n", name, id, id / 3, ("*"):rep(id % 7))
  end
  local text = table.concat(serialize(rows, {}, ""))
  checksum = checksum + #text + #report + text:byte(round % 100 + 1) + report:reverse():byte(20)
end
print(checksum)
