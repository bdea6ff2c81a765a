-- Mixed work: Dijkstra's algorithm on a grid, with a binary heap and sparse tables.
local WIDTH = 120

local function push(heap, entry)
  local index = #heap + 1
  while index > 1 do
    local parent = math.floor(index / 2)
    if heap[parent].cost <= entry.cost then break end
    heap[index], index = heap[parent], parent
  end
  heap[index] = entry
end

local function pop(heap)
  local top, last = heap[1], table.remove(heap)
  local index, count = 1, #heap
  while index * 2 <= count do
    local child = index * 2
    if child < count and heap[child + 1].cost < heap[child].cost then child = child + 1 end
    if last.cost <= heap[child].cost then break end
    heap[index], index = heap[child], child
  end
  if count > 0 then heap[index] = last end
  return top
end

local directions = { { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }

local function cheapest(terrain)
  local heap, best = { { x = 1, y = 1, cost = 0 } }, {}
  while true do
    local at = pop(heap)
    if at.x == WIDTH and at.y == WIDTH then return at.cost end
    for _, direction in ipairs(directions) do
      local x, y = at.x + direction[1], at.y + direction[2]
      if x >= 1 and x <= WIDTH and y >= 1 and y <= WIDTH then
        local cell, cost = y * 1000 + x, at.cost + (x * y + terrain * x) % 9 + 1
        if cost < (best[cell] or math.huge) then
          best[cell] = cost
          push(heap, { x = x, y = y, cost = cost })
        end
      end
    end
  end
end

local rounds = 20
local checksum = 0
for terrain = 1, rounds do checksum = checksum + cheapest(terrain) end
print(checksum)
