-- Reading, writing and seeking in files.
local function holding(text, mode)
  assert(assert(io.open("data", "wb")):write(text)):close()
  return assert(io.open("data", mode or "rb"))
end
local file = holding("one\n\ntwo\nlast")
print(file:read(), file:read("*L"), #file:read("*l"), file:read(0), file:read(2, "*a", "*a", 0, "*l"))
print(file:seek("set", 1), file:read(2), file:seek(), file:seek("cur", -1), file:seek("end", -4), file:read(99))
print(io.type(file), file:close(), io.type(file), io.type(1), tostring(file), pcall(file.read, file))

file = holding(" 12 -3.5e2\n0x1p4 .5,+7x")
print(file:read("*n", "*n", "*n", "*n", 1, "*n", "*n", "*a"))
print(pcall(function() file:read("x") end))
print(pcall(function() file:read("*x") end))
print((file:write("read only")), file:close())

-- Reads and writes may alternate, also across the end of a buffer.
file = holding(("0123456789"):rep(7000), "r+b")
print(file:read(3), file:seek(), file:write("abc", 1.5) == file, file:flush(), file:read(3))
file:seek("set")
print(file:read(12), #file:read(), file:read(), file:close())
file = holding("start", "a+b")
print(file:read(2), file:seek(), file:write(" end"):seek("set"), file:read("*a"), file:close())
file = holding("start", "ab")
print(file:seek(), (file:read()), file:close())

holding("a\nb\n1 2 3 4"):close()
for line in io.lines("data") do print(line) end
for left, right in io.lines("data", 2, 3) do print(("%q %q"):format(left, right or "")) end
local lines = io.lines("data", 100)
print(#lines(), select("#", lines()), pcall(lines))

file = assert(io.open("data", "wb"))
local watcher = assert(io.open("data", "rb"))
for _, mode in ipairs { "full", "no", "line" } do
  file:setvbuf(mode)
  watcher:seek("end")
  file:write("x\n")
  print(mode, watcher:read(1), file:flush())
end
file:close()
watcher:close()

io.output("data")
io.write("default ", 42)
print(io.close(), pcall(io.write, "closed"))
io.output(io.stdout)
print(io.input("data") == io.input(), io.read("*a"), io.input():close(), io.stdout:close())

file = io.tmpfile()
print(file:write("temporary"):seek("set"), file:read("*a"), file:close())
print(pcall(function() io.open("data", "rw") end))
print(pcall(function() io.stdout.write({}) end))
print(os.rename("data", "moved"), (io.open("data")), os.remove("moved"), (os.remove("moved")))
