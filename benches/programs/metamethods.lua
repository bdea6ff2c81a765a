-- Metamethods: vector arithmetic, a watched table, and a memoizing one.
local Vector = {}
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y) end
function Vector.__sub(a, b) return vector(a.x - b.x, a.y - b.y) end
function Vector.__mul(a, factor) return vector(a.x * factor, a.y * factor) end
function Vector.__unm(a) return vector(-a.x, -a.y) end
function Vector.__eq(a, b) return a.x == b.x and a.y == b.y end
function Vector.__lt(a, b) return a(a) < b(b) end
function Vector.__call(a, b) return a.x * b.x + a.y * b.y end

local store, writes = { score = 0 }, 0
local watched = setmetatable({}, {
  __index = function(_, key) return store[key] end,
  __newindex = function(_, key, value) store[key], writes = value, writes + 1 end,
})

local squares = setmetatable({}, {
  __index = function(cache, n)
    cache[n] = n * n
    return n * n
  end,
})

local rounds = 400000
local position, velocity, wall = vector(0, 0), vector(3, 1), vector(400, 300)
for step = 1, rounds do
  position = position + velocity * 2 - vector(0, step % 3 - 1)
  if wall < position then velocity, position = -velocity, vector(0, 0) end
  if position == wall then watched.score = 0 end
  watched.score = (watched.score + squares[step % 500] + position.x) % 1000003
end
print(watched.score + writes)
