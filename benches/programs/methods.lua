-- Method dispatch through a class hierarchy: creatures that get hungry, wander and fight.
local function class(parent)
  local new_class = setmetatable({}, parent)
  new_class.__index = new_class
  return new_class
end

local Creature = class()
function Creature:new(id) return setmetatable({ id = id, health = 100, hunger = 0, x = id, y = 0 }, self) end
function Creature:speed() return 1 end
function Creature:damage() return 3 end
function Creature:is_hungry() return self.hunger > 20 end
function Creature:move(dx, dy) self.x, self.y = (self.x + dx) % 500, (self.y + dy) % 500 end
function Creature:hurt(amount)
  self.health = self.health - amount
  if self.health <= 0 then self.health = 100 end
end
function Creature:update(neighbour)
  self.hunger = self.hunger + 1
  if self:is_hungry() then
    neighbour:hurt(self:damage())
    self.hunger = 0
  end
  self:move(self:speed(), 1)
end

local Hound = class(Creature)
function Hound:speed() return 4 end
function Hound:is_hungry() return self.hunger > 5 end

local FireHound = class(Hound)
function FireHound:damage() return Hound.damage(self) * 2 end

local Tortoise = class(Creature)
function Tortoise:hurt(amount) Creature.hurt(self, amount - 2) end

local kinds, world = { Creature, Hound, FireHound, Tortoise }, {}
for id = 1, 200 do world[id] = kinds[id * 7 % 11 % 4 + 1]:new(id) end

local rounds = 8000
for tick = 1, rounds do
  for index, creature in ipairs(world) do creature:update(world[(index + tick) % #world + 1]) end
end

local checksum = 0
for _, creature in ipairs(world) do checksum = checksum + creature.health + creature.x + creature.y end
print(checksum)
