-- Hundreds of live coroutines, a deep yield and a chain of nested resumes.
local all, total = {}, 0
for i = 1, 300 do
  all[i] = coroutine.wrap(function() local n = i while true do coroutine.yield(n) n = n + 1 end end)
end
for _ = 1, 3 do for _, f in ipairs(all) do total = total + f() end end
print(total)
local function dive(n) return n == 0 and coroutine.yield("bottom") or 1 + dive(n - 1) end
local deep = coroutine.wrap(dive)
print(deep(3000), deep(0))
local function nest(n) return n == 0 and 0 or 1 + coroutine.wrap(nest)(n - 1) end
print(nest(100))
