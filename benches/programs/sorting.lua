-- Sorting: table.sort on numbers, strings and records, and a merge sort written in Lua.
local seed = 3
local function random(limit)
  seed = seed * 16807 % 2147483647
  return seed % limit
end

local function merge_sort(items, spare, low, high)
  if low >= high then return end
  local middle = math.floor((low + high) / 2)
  merge_sort(items, spare, low, middle)
  merge_sort(items, spare, middle + 1, high)
  for index = low, high do spare[index] = items[index] end
  local left, right = low, middle + 1
  for index = low, high do
    if right > high or left <= middle and spare[left] <= spare[right] then
      items[index], left = spare[left], left + 1
    else
      items[index], right = spare[right], right + 1
    end
  end
end

local function by_priority(a, b)
  if a.priority ~= b.priority then return a.priority > b.priority end
  return a.name < b.name
end

local rounds = 38
local checksum = 0
for _ = 1, rounds do
  local numbers, merged, names, mods = {}, {}, {}, {}
  for index = 1, 4000 do
    numbers[index], merged[index], names[index] = random(100000), random(100000), "mod" .. random(100000)
    mods[index] = { name = names[index], priority = random(50) }
  end
  table.sort(numbers)
  table.sort(names)
  table.sort(mods, by_priority)
  merge_sort(merged, {}, 1, #merged)
  checksum = checksum + numbers[1000] + merged[2000] + names[3000]:byte(-1) + mods[500].name:byte(-1)
end
print(checksum)
