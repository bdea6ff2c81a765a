-- Short-lived garbage beside a long-lived heap: a persistent search tree and linked lists.
local function inserted(node, key)
  if not node then return { key = key } end
  if key < node.key then return { key = node.key, left = inserted(node.left, key), right = node.right } end
  if key > node.key then return { key = node.key, left = node.left, right = inserted(node.right, key) } end
  return node
end

local function size(node) return node and 1 + size(node.left) + size(node.right) or 0 end

local function reversed(list)
  local result
  while list do result, list = { list[1], result }, list[2] end
  return result
end

local rounds = 14
local versions, seed, checksum = {}, 11, 0
for round = 1, rounds do
  local tree, list
  for _ = 1, 3000 do
    seed = seed * 16807 % 2147483647
    tree, list = inserted(tree, seed % 10000), { seed % 100, list }
  end
  versions[round % 10 + 1] = tree
  checksum = checksum + size(tree) + reversed(reversed(reversed(list)))[1]
end
print(checksum + size(versions[2]))
