-- Finalizers run once, newest first, and see weak keys but no weak values.
local function dying(finalizer, object) setmetatable(object or {}, { __gc = finalizer }) end
local function apart(body) coroutine.wrap(body)() collectgarbage() end
collectgarbage("stop")
apart(function() for i = 1, 3 do dying(function() print("finalized", i) end) end end)
apart(function() getmetatable(setmetatable({}, {})).__gc = function() print("set too late") end end)

local revived, runs = nil, 0
apart(function() dying(function(object) revived, runs = object, runs + 1 end, { inner = { "alive" } }) end)
print(revived.inner[1], runs)
revived = nil
collectgarbage()
print(runs)

local keys, values = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "v" })
apart(function()
  local object = {}
  keys[object], values[1] = "property", object
  dying(function(self) print(keys[self], values[1]) end, object)
end)
collectgarbage()
print(next(keys))

-- An ephemeron's value keeps only what its key's owner can reach.
local head = {}
apart(function()
  local key = head
  for _ = 1, 20 do keys[key] = { {}, key } key = keys[key][1] end
end)
local count = 0
for _ in pairs(keys) do count = count + 1 end
head = nil
collectgarbage()
print(count, next(keys))

print(pcall(apart, function() dying(function() error("inside", 0) end) end))
first, second = {}, {}
dying(function() print("at exit, last") end, first)
dying(function() print("at exit, first") error("ignored") end, second)
