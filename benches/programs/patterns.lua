-- Pattern matching: parsing a server log, filling templates and escaping text.
local lines = {}
for index = 1, 500 do
  lines[index] = ("[%02d:%02d:%02d]: (KU_%x) player%d said <hello & welcome>  day=%d, season=%s "):format(
    index % 24, index % 60, index * 7 % 60, index * 7919, index % 17, index, index % 2 == 0 and "winter" or "spring")
end
local log = table.concat(lines, "\n")
local entities = { ["<"] = "&lt;", [">"] = "&gt;", ["&"] = "&amp;" }

local rounds = 72
local checksum = 0
for _ = 1, rounds do
  for line in log:gmatch("[^\n]+") do
    local hours, minutes, rest = line:match("^%[(%d+):(%d+):%d+%]:%s*(.-)%s*$")
    local fields = { user = rest:match("%b()"), name = rest:match("%f[%a]player%d+") }
    for key, value in rest:gmatch("(%a+)=(%w+)") do fields[key] = value end
    local summary = ("$name $user on day $day of $season"):gsub("%$(%w+)", fields)
    local title = summary:gsub("(%l)(%w*)", function(first, tail) return first:upper() .. tail end)
    local escaped, changes = rest:gsub("[<>&]", entities)
    checksum = checksum + tonumber(hours) + tonumber(minutes) + #title + #escaped + changes
    checksum = checksum + line:find("said", 1, true)
  end
end
print(checksum)
