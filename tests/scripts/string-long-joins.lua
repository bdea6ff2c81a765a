-- A long string is the same string however it was put together.
local whole = ("0123456789abcdefg"):rep(200)
for _, length in ipairs { 1024, 1025, 2048, 2049, #whole } do
  local text, is_same = whole:sub(1, length), true
  for _, cut in ipairs { 0, 1, 1023, 1024, 1025, 2047, 2048, 2049, length } do
    local joined = text:sub(1, cut) .. text:sub(cut + 1)
    is_same = is_same and joined == text and ({ [text] = true })[joined]
  end
  print(length, is_same)
end
print(whole .. 12 .. "" == table.concat { whole, "12" })
