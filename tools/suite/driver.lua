-- Runs one file of the suite. usage: driver.lua FILE source|bytecode
local file, mode = ...
local stdout = io.stdout

-- The suite's own switches: skip what is not portable, or assumes 32 bits. All of main.lua needs a Unix shell.
_port, _no32 = file ~= "main.lua", true

local chunk = assert(loadfile(file))
if mode == "bytecode" then chunk = assert(load(string.dump(chunk), file, "b")) end

if file == "big.lua" then
  -- This file yields from its top level.
  local resume = coroutine.wrap(chunk)
  assert(resume() == "b")
  assert(resume() == "a")
else
  chunk()
end
stdout:write("reached the end\n")
