-- Making and calling closures: lazy sequences, composition and counters.
local function range(last)
  local current = 0
  return function()
    current = current + 1
    if current <= last then return current end
  end
end

local function map(source, change)
  return function()
    local value = source()
    return value and change(value)
  end
end

local function filter(source, keep)
  return function()
    for value in source do
      if keep(value) then return value end
    end
  end
end

local function compose(outer, inner) return function(value) return outer(inner(value)) end end
local function adder(amount) return function(value) return value + amount end end

local rounds = 80000
local checksum = 0
for round = 1, rounds do
  local divisor = round % 3 + 2
  local kept = filter(range(20), function(value) return value % divisor ~= 0 end)
  for value in map(kept, compose(adder(round), function(value) return value * value end)) do
    checksum = (checksum + adder(value)(divisor)) % 1000003
  end
end
print(checksum)
