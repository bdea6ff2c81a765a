-- Coroutines: a generator that walks a tree, and a scheduler of short-lived tasks.
local function tree(depth)
  return depth > 0 and { left = tree(depth - 1), value = depth, right = tree(depth - 1) } or nil
end

local function walk(node)
  if not node then return end
  walk(node.left)
  coroutine.yield(node.value)
  walk(node.right)
end

local function worker(id)
  local total = 0
  for step = 1, id % 20 + 1 do total = total + coroutine.yield(step) end
  return total
end

local rounds = 270
local root, checksum = tree(12), 0
for _ = 1, rounds do
  for value in coroutine.wrap(function() walk(root) end) do checksum = checksum + value end

  local ready = {}
  for id = 1, 300 do ready[id] = coroutine.create(worker) end
  while #ready > 0 do
    local waiting = {}
    for id, task in ipairs(ready) do
      local _, value = coroutine.resume(task, id)
      checksum = checksum + value
      if coroutine.status(task) ~= "dead" then waiting[#waiting + 1] = task end
    end
    ready = waiting
  end
end
print(checksum)
