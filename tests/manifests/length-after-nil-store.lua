-- A nil under an absent key takes a slot, which the next key may take over without a resize.
local t = { 1, 1 } t.y = nil t[4] = 1 field = #t
local u = { a = nil, nil, 1 } u[#u + 1] = 1 constructor = #u
local v = { nil, 1, nil, 1, nil, 1 } v[#v + 1] = nil v[#v + 1] = nil appended = #v
local w = { 1, 1, a = 1, b = 1 } w.a, w.b = nil, nil w[4] = 1 emptied = #w
-- Swapping one key for another leaves the hash part full.
local x = { 1, 1, a = 1, b = 1 } x.a = nil x.c = 1 x[4] = 1 swapped = #x
