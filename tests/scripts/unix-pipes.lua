local pipe = assert(io.popen "echo one; echo 2 three; exit 3")
print(io.type(pipe), pipe:read("*l", "*n", "*a"))
print(pipe:write "x")
print(pipe:seek())
print(pipe:close())
print(io.type(pipe), io.popen("kill -s KILL $$"):close())

-- Closing waits for the program, which sees what was still buffered for other files.
local first, second = os.tmpname(), os.tmpname()
local file = io.open(first, "w"):write "buffered "
pipe = io.popen(("cat %s - >%s"):format(first, second), "w")
print(pipe:write("and ", "piped"):close())
print(io.open(second):read "*a")
print(file:close(), os.remove(first), os.remove(second))
print(io.popen("true", "x"))

pipe = io.popen("cat", "w")
print "before"
pipe:write("from the program\n"):close()
