-- With modinfo.lua, this uses every opcode and every kind of constant.
local results = {}
local function note(...)
  results[#results + 1] = { ... }
end

local a, b = 7, 2
local none, other
note(a + b, a - b, a * b, a / b, a % b, a ^ b, -a, not none, #"four", a .. "and" .. b, other == nil)
note(a + 1, a - 1, a * 1.5, a / 4, a % 4, a ^ 3, 1 + a, 1 - a, 2 * a, 14 / a)

local function compare(x, y)
  local passed = ""
  if x == y then passed = passed .. "a" end
  if x ~= y then passed = passed .. "b" end
  if x < y then passed = passed .. "c" end
  if x <= y then passed = passed .. "d" end
  if x == 2 then passed = passed .. "e" end
  if x < 2 then passed = passed .. "f" end
  if x <= 2 then passed = passed .. "g" end
  if x > 2 then passed = passed .. "h" end
  if x >= 2 then passed = passed .. "i" end
  return passed, x < y, x <= y, x < 2, x <= 2, x > 2, x >= 2, x and y, none or x
end
note(compare(1, 2))
note(compare(2, 2))
note(compare(3, 2))

local point = { 10, 20, x = 1, nested = { true, false, { "deep", 0.25 } }, [a] = "computed", none }
point.x, point[2], point[b + 1] = point[1], point.x, point[a]
function point:sum(extra)
  return self.x + self[2] + extra
end
total = point:sum(100)
note(total, point[3], point.nested, "\0\127é")

local counters = {}
for step = 6, 1, -2 do
  local count = step
  counters[#counters + 1] = function()
    count = count + 1
    return count
  end
end
for _, counter in ipairs(counters) do note(counter(), counter()) end
for key, value in pairs({ only = "pair" }) do note(key, value) end
for word in ("one two"):gmatch("%a+") do note(word) end

local function down(n)
  if n == 0 then return "landed" end
  return down(n - 1)
end
local turns = 0
while turns < 3 do turns = turns + 1 end
::again::
turns = turns * 2
if turns < 20 then goto again end
note(down(5), turns)

local lazy = setmetatable({}, { __index = function(_, key) return coroutine.yield(key) end })
local resume = coroutine.wrap(function() return select(2, pcall(function() return lazy.asked .. "!" end)) end)
note(resume(), resume("answered"))
return results
