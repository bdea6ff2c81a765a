-- Array loops: a prime sieve, matrix multiplication and the knapsack problem.
local function count_primes(limit)
  local composite, count = {}, 0
  for n = 1, limit do composite[n] = false end
  for n = 2, limit do
    if not composite[n] then
      count = count + 1
      for multiple = n + n, limit, n do composite[multiple] = true end
    end
  end
  return count
end

local function matrix(size, cell)
  local rows = {}
  for i = 1, size do
    rows[i] = {}
    for j = 1, size do rows[i][j] = cell(i, j) end
  end
  return rows
end

local function multiply(a, b)
  return matrix(#a, function(i, j)
    local row, sum = a[i], 0
    for k = 1, #row do sum = sum + row[k] * b[k][j] end
    return sum
  end)
end

local function knapsack(items, capacity)
  local best = {}
  for room = 0, capacity do best[room] = 0 end
  for item = 1, items do
    local weight, worth = item * 37 % 61 + 1, item * 53 % 97
    for room = capacity, weight, -1 do
      local taken = best[room - weight] + worth
      if taken > best[room] then best[room] = taken end
    end
  end
  return best[capacity]
end

local rounds = 25
local checksum = 0
for round = 1, rounds do
  local square = matrix(70, function(i, j) return (i * j + round) % 10 end)
  checksum = checksum + count_primes(100000) + multiply(square, square)[7][9] + knapsack(150, 2000 + round)
end
print(checksum)
