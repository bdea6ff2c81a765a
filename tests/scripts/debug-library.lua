-- Looking at functions, frames, locals and upvalues.
local function describe(info)
  local fields = {}
  for key, value in pairs(info) do
    fields[#fields + 1] = key .. "=" .. (type(value) == "function" and "function" or tostring(value))
  end
  table.sort(fields)
  print(table.concat(fields, " "))
end
local function sample(a, b, ...)
  local c = a + b
  describe(debug.getinfo(1))
  for index = -2, 3 do print(index, debug.getlocal(1, index)) end
  print(debug.setlocal(1, 3, "changed"), debug.setlocal(1, -1, "extra"), debug.setlocal(1, 99, 0), c, ...)
end
sample(1, 2, "x")
describe(debug.getinfo(print))
describe(debug.getinfo(1, "Sl"))
local object = setmetatable({}, { __index = function() describe(debug.getinfo(1, "n")) end })
function object:method() describe(debug.getinfo(1, "nt")) end
local _ = object.absent, object:method(), (function() return object:method() end)()
print(debug.getinfo(99), debug.getinfo(sample, "L").activelines[11], debug.getinfo(sample, "L").activelines[2])
print(debug.getlocal(sample, 2), debug.getlocal(sample, 3), debug.getlocal(print, 1))
print(pcall(function() debug.getinfo(1, "?") end))
print(pcall(function() debug.getlocal(99, 1) end))

local one, two = 1, 2
local function first() return one end
local function both() return one, two end
print(debug.getupvalue(both, 2))
print(debug.setupvalue(both, 1, 10), first(), select("#", debug.getupvalue(both, 3)))
print(debug.upvalueid(first, 1) == debug.upvalueid(both, 1), debug.upvalueid(first, 1) == debug.upvalueid(both, 2))
debug.upvaluejoin(first, 1, both, 2)
print(first(), type(debug.upvalueid(first, 1)), pcall(function() debug.upvalueid(first, 2) end))

local thread = coroutine.create(function(given)
  local function inner() coroutine.yield() end
  inner()
  error(given)
end)
coroutine.resume(thread, "old")
print(debug.traceback(thread), debug.getinfo(thread, 1, "l").currentline, debug.setlocal(thread, 2, 1, "new"))
print(coroutine.resume(thread))
print(debug.traceback(thread, "dead", 1))
print(debug.traceback("here"), debug.traceback(object) == object, debug.traceback(12, 99))

print(debug.setmetatable(1, { __index = math }), (2.5):floor(), debug.setmetatable(1, nil), debug.getmetatable(1))
print(debug.getmetatable(setmetatable({}, { __metatable = "hidden" })).__metatable)
print(debug.getuservalue(debug.setuservalue(io.stdin, object)) == object, debug.getuservalue(1))
print(debug.getregistry()._LOADED == package.loaded)

-- An upvalue's identity is no object, so a collection must not look into it.
do
  local kept
  local identity = debug.upvalueid(function() return kept end, 1)
  local name = tostring(identity)
  collectgarbage()
  print(name:match("^userdata: ") ~= nil, name == tostring(identity))
end
