-- A nil under an absent key takes a slot, which the next key may take over without a resize.
for _, store_nil in ipairs {
  function(t) t.y = nil end,
  function(t) t[9] = nil end,
  function(t) rawset(t, true, nil) end,
  function(t) table.insert(t, nil) end,
  function(t) table.remove(t, #t + 1) end,
  function(t) setmetatable(t, {}).y = nil end,
  function(t) setmetatable({}, { __newindex = t }).y = nil end,
  function(t) setmetatable(t, { __newindex = type }).y = nil setmetatable(t, nil) end,
} do
  local dense, holes = { 1, 1 }, { nil, 1, nil, 1, nil, 1 }
  store_nil(dense)
  dense[4] = 1
  store_nil(holes)
  io.write(#dense, " ", #holes, " ")
  holes[7] = 1
  print(#holes)
end

for _, count in ipairs { 1, 4, 64, 1024 } do
  local t = { 1, 1 }
  for i = 1, count do t[-i] = i end
  for i = 1, count do t[-i] = nil end
  t[4] = 1
  print(count, #t)
end
