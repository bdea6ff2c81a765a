local a,b=1
a,b.c=f()
do;end
while a do break end
repeat until a
if a then elseif b then else end
for i=1,2,3 do end
for k,v in f do goto x end
::x::
function a.b:c(d,...)end
local function g()return end
