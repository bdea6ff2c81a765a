local function record(mask, count, action)
  local events = {}
  debug.sethook(function(event, line)
    events[#events + 1] = line or event .. ":" .. (debug.getinfo(2, "S").what)
  end, mask, count)
  action()
  debug.sethook()
  return events
end

-- Lines, round each kind of loop and through a slow comparison.
local lines = load [[
local n = 0
while n < 2 do
  n = n + 1
end
repeat
  n = n - 1
until n == 0
for _, word in ipairs {"a", "c"} do
  if word < "b" then
    n = 1
  end
end
::again::
n = n + 1
if n == 3 then return end
n = n + 0
goto again]]
print(table.concat(record("l", 0, lines), " "))

-- Also of a table's constant fields.
print(table.concat(record("l", 0, function() load "return {\na = 1,\nb = {\n2 },\n}"() end), " "))

-- Calls and returns: tail calls, native functions, and those that call on.
local function leaf() return math.abs(-1) end
local function branch() return leaf() end
print(table.concat(record("cr", 0, function() branch() pcall(leaf) pcall(error) end), " "))

-- A hook that is set further in also sees the frames outside.
local seen = {}
table.sort({ 1, 2 }, function()
  debug.sethook(function(_, line) seen[line] = true end, "l")
end)
debug.sethook()
print(seen[debug.getinfo(1).currentline - 1])

-- A count stops an endless loop, and the error leaves the hook in place.
local function stop() error("too long", 0) end
local endless = coroutine.create(function() while true do end end)
debug.sethook(endless, stop, "", 100)
print(coroutine.resume(endless))
print(debug.gethook(endless) == stop, select(2, debug.gethook(endless)))
print(debug.gethook())

-- Each coroutine has its own.
local count = 0
local worker = coroutine.create(function()
  coroutine.yield()
  return 1
end)
debug.sethook(worker, function() count = count + 1 collectgarbage() end, "l")
coroutine.resume(worker)
for _ = 1, 1e5 do end
coroutine.resume(worker)
print(count)

-- Values on their way to a call survive a hook, which cannot yield.
debug.sethook(function() local _ = { select(2, 1, 2, 3) } end, "crl", 1)
print((function(...) return select("#", ...), ... end)(table.unpack({ 1, nil, 3 }, 1, 3)))
debug.sethook()
print(coroutine.resume(coroutine.create(function()
  debug.sethook(function() coroutine.yield() end, "l")
  return 1
end)))

-- A coroutine that a hook resumes has its own hook all the same.
debug.sethook(function()
  debug.sethook()
  local inner = coroutine.create(function() while true do end end)
  debug.sethook(inner, stop, "", 100)
  print(coroutine.resume(inner))
end, "", 1)

-- A hook does not keep its coroutine alive.
local alive = setmetatable({}, { __mode = "k" })
for _ = 1, 3 do
  local own = coroutine.create(print)
  alive[own] = true
  debug.sethook(own, function() return own end, "l")
end
collectgarbage()
print(next(alive))
