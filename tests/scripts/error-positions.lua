-- Which line an expression over several lines is blamed on, and PUC Lua's odder messages.
local function try(code) print(pcall(load(code, "=code"))) end
try "return 'a' ..\n'b' ..\n{} ..\n'c'"
try "return {} ..\n(\n'b' ..\n'c')"
try "return {} ..\n1 +\nmath.pi"
try "return math\n.\nabsent()"
try "return { math\n.\nabsent() }"
try "return { 1, absent\n\n() + 1 }"
try "return { key = math\n.\nabsent() }"
try "return { (math)\n.\nabsent() }"
try "if absent.field\nthen end"
try "if false then elseif math and absent.field\nthen end"
try "while absent.field\ndo end"
try "assert(false, 'cut\\0here')"

local outer
outer = coroutine.create(function()
  print(coroutine.resume(outer))
  print(coroutine.resume(coroutine.create(coroutine.resume), outer))
  print(coroutine.wrap(coroutine.resume)(outer))
end)
coroutine.resume(outer)
local wrapped
wrapped = coroutine.wrap(function()
  print(pcall(wrapped))
  print(pcall(wrapped, 1))
end)
wrapped()
