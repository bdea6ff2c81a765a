-- Plain recursive calls: Fibonacci, Takeuchi, Ackermann, and a pair of tail calls.
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

local function takeuchi(x, y, z)
  if y >= x then return z end
  return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y))
end

function ackermann(m, n)
  if m == 0 then return n + 1 end
  if n == 0 then return ackermann(m - 1, 1) end
  return ackermann(m - 1, ackermann(m, n - 1))
end

local is_odd
local function is_even(n)
  if n == 0 then return true end
  return is_odd(n - 1)
end
function is_odd(n)
  if n == 0 then return false end
  return is_even(n - 1)
end

local rounds = 18
local checksum = 0
for round = 1, rounds do
  checksum = checksum + fibonacci(26) + takeuchi(21, 14, 7) + ackermann(2, 300)
  if is_even(100000 + round) then checksum = checksum + 1 end
end
print(checksum)
