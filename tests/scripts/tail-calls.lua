-- Tail calls of each kind use no stack.
local odd
local function even(n) if n == 0 then return true end return odd(n - 1) end
function odd(n) if n == 0 then return false end return even(n - 1) end
print(even(1000001))
local function spin(n, ...) if n == 0 then return ... end return spin(n - 1, ...) end
print(spin(300000, "a", nil, "c"))
local object = setmetatable({}, { __call = function(self, n) if n == 0 then return "called" end return self(n - 1) end })
function object:down(n) if n == 0 then return "method" end return self:down(n - 1) end
print(object(1000000), object:down(1000000))
local function capture(n, previous)
  if n == 0 then return previous() end
  return capture(n - 1, function() return n end)
end
print(coroutine.wrap(capture)(5000))
