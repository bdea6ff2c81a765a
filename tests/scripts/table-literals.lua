-- Tables of literals, with each spacing of their marks, and with what keeps one from being literal.
local function show(value)
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for key, item in pairs(value) do parts[#parts + 1] = key .. "=" .. show(item) end
  table.sort(parts)
  return "{" .. table.concat(parts, " ") .. "}"
end
local a = 7
print(show { a=1,b =2, c  = 3 , d--[[ ]]= 4;e = "," , f = "}",g=true }, show {1}, show { "x" }, show { 1  })
print(show { a, a==7, a == 8, a = a }, show { -1, - 2.5, - -3, -2^2, -a, not 1, -"4" })
print(show { a = 1, ["a"] = 2, a = 3 }, show { ["a" .. "b"] = 1, ["c"] = 2 }, show { nil, 2, b = nil })
print(show { { 1, { 2 } }, { { 3 }, { a } }, { { 4 }, x = { 1 + 1 } }, { 1, { 2 } } })
print(show { k1 = 1, k2 = 2, k3 = 3, k4 = 4, k5 = 5, k6 = 6, k7 = 7, k8 = 8, k9 = 9, k1 = 0, k9 = 0 })
print((function(...) return show { 1, ... } .. show { { ... }, 2 } end)(5, 6))
