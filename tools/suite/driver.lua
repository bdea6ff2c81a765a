-- Runs one file of the suite. usage: driver.lua FILE source|bytecode
local file, mode = ...
local stdout = io.stdout

-- The suite's own switches: skip what is not portable, assumes 32 bits, or needs POSIX.
_port, _no32, _noposix = true, true, true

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
