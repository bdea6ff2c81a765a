assert(load [[
  module("outer.inner", package.seeall, function(own) own.extra = 1 end)
  answer = tostring(42)
]])()
print(outer.inner == package.loaded["outer.inner"], outer.inner._M == outer.inner, answer)
print(outer.inner._NAME, outer.inner._PACKAGE, outer.inner.answer, outer.inner.extra)
print(pcall(load [[module "bare" return print]]))
taken = 1
print(pcall(load("module 'taken.inner'", "=chunk")))
print(pcall(module, "native"))

print(loadstring == load, debug.getregistry()[2] == _G, debug.getregistry()[1] == coroutine.running())
print(collectgarbage("setmajorinc", 300), collectgarbage("setmajorinc", 200))
print(type(tostring(setmetatable({}, { __tostring = function() return 1 end }))))
