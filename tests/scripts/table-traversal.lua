-- Fields may be changed or cleared during a traversal, even across a collection.
local t = {}
for i = 1, 300 do t[i], t["k" .. i], t[i + 0.5], t[{}] = i, i, i, i end
for k, v in pairs(t) do t[k] = v * 2 end
local count, sum = 0, 0
for k, v in next, t do
  count, sum = count + 1, sum + v
  t[k] = nil
  if count % 100 == 0 then collectgarbage() end
end
print(count, sum, next(t), #t)
local queue, head = {}, 1
for tail = 1, 5000 do
  queue[tail] = tail
  if tail > 3 then queue[head], head = nil, head + 1 end
end
count = 0
for _ in pairs(queue) do count = count + 1 end
print(count, queue[head])
local long = ("x"):rep(100)
t = { [long] = "long", [0] = "zero", [2 ^ 53] = "big", [print] = "builtin" }
print(t[("x"):rep(99) .. "x"], t[-count * 0], t[2 ^ 53 + 1], t[print])
