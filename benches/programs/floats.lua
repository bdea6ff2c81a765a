-- Floating point: a ray marcher over a sphere and a floor, and a Runge-Kutta pendulum.
local sqrt, min, sin, floor = math.sqrt, math.min, math.sin, math.floor

local function distance(x, y, z)
  local dz = z - 4.0
  return min(sqrt(x * x + y * y + dz * dz) - 1.25, y + 1.5)
end

local function march(u, v)
  local scale = 1.0 / sqrt(u * u + v * v + 1.0)
  local dx, dy, travelled = u * scale, v * scale, 0.0
  for _ = 1, 40 do
    local step = distance(dx * travelled, dy * travelled, scale * travelled)
    if step < 0.001 or travelled > 30.0 then break end
    travelled = travelled + step
  end
  return travelled
end

local function swing(angle, steps)
  local speed, h = 0.0, 0.01
  for _ = 1, steps do
    local a1, s1 = speed, -sin(angle)
    local a2, s2 = speed + 0.5 * h * s1, -sin(angle + 0.5 * h * a1)
    local a3, s3 = speed + 0.5 * h * s2, -sin(angle + 0.5 * h * a2)
    local a4, s4 = speed + h * s3, -sin(angle + h * a3)
    angle = angle + h / 6.0 * (a1 + 2.0 * a2 + 2.0 * a3 + a4)
    speed = speed + h / 6.0 * (s1 + 2.0 * s2 + 2.0 * s3 + s4)
  end
  return angle
end

local rounds = 520
local checksum = 0.0
for row = 1, rounds do
  for column = 1, 400 do checksum = checksum + march(column / 200 - 1.0, row / rounds * 2.0 - 1.0) end
  checksum = checksum + swing(row / rounds, 1000)
end
print(floor(checksum))
