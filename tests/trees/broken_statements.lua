x = = 1
if a then
  y = (2
end end
z = "open
local 5
f(
