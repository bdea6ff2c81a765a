-- Varargs and multiple results: an event bus, partial application, select and unpack.
local unpack = table.unpack or unpack

local function sum(...)
  local total = 0
  for index = 1, select("#", ...) do total = total + (select(index, ...)) end
  return total
end

local function doubled(first, ...)
  if first then return first * 2, doubled(...) end
end

local function partial(callee, bound) return function(...) return callee(bound, ...) end end

local listeners = {
  sum,
  partial(sum, 10),
  function(...) return math.max(doubled(...)) end,
  function(...)
    local arguments = { ... }
    return sum(unpack(arguments, 2, #arguments))
  end,
}

local function emit(...)
  local total = 0
  for index = 1, #listeners do total = total + listeners[index](...) end
  return total
end

local rounds = 190000
local checksum = 0
for round = 1, rounds do checksum = (checksum + emit(round, 2) + emit(1, round, 3, 4, 5)) % 1000003 end
print(checksum)
