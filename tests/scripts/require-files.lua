-- Modules and scripts in files, and the searchers that find them.
local function save(name, text) assert(io.open(name, "wb")):write(text):close() end
package.path, package.searchers[3], package.searchers[4] = "?.lua;;lib-?.lua", nil, nil
save("lib-shapes.lua", "#!shebang\nloads = (loads or 0) + 1 return { ... }")
local shapes = require "shapes"
print(shapes[1], shapes[2], require "shapes" == shapes, loads)
save("own.lua", "package.loaded[...] = 'set by the module'")
save("refusing.lua", "loads = loads + 1 return false")
save("compiled.lua", string.dump(function(name) return name .. "!" end))
print(require "own", require "refusing", require "refusing", loads, require "compiled")

save("broken.lua", "return return")
save("failing.lua", "\nerror 'at load'")
print(pcall(require, "broken"))
print(pcall(require, "failing"))
print(package.loaded.failing, pcall(require, "absent"))
print(package.searchpath("shapes", package.path), package.searchpath("a.b", "?;?-?", ".", "+"))
print(package.searchpath("a.b", "?", ""))

table.insert(package.searchers, 1, function(name)
  if name ~= "virtual" then return "\n\tnot virtual" end
  return function(...) return table.concat({ ... }, "+") end, "extra"
end)
print(require "virtual", pcall(require, "absent"))
package.path = nil
print(pcall(require, "absent"))
package.searchers = nil
print(pcall(require, "absent"))

save("script.lua", "\239\187\191return x, coroutine.yield(1)")
local step = coroutine.wrap(dofile)
print(step("script.lua"), step(2, 3))
print(loadfile("script.lua", "b"))
print(loadfile("compiled.lua", "t"))
print(loadfile("script.lua", "t", { x = "given", coroutine = { yield = tostring } })())
print(pcall(dofile, "broken.lua"))
