-- Seeking keeps what was read ahead, but never anything that a write has replaced.
local file = io.tmpfile()
file:write(("0123456789"):rep(5000))
print(file:seek("set", 3), file:read(2), file:seek(), file:seek("cur", -4), file:read(3))
print(file:seek("set", 40001), file:read(2), file:seek("cur", 5), file:read(1), file:seek("set", 7), file:read(1))
print(file:seek("cur", -100), file:seek(), file:read(1))
print(file:seek("set", 2), file:write("ab") == file, file:seek("cur", -3), file:read(4))
print(file:seek("end", -4), file:read(4), file:seek(), file:write("xy") == file, file:seek("cur", -3), file:read("*a"))
print(file:seek("set", 0), file:read(1), file:seek("set", 60000), file:read(1), file:seek("end"))
