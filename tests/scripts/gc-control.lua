-- The collector frees cycles, reports its state, and can be stopped and stepped.
print(collectgarbage("isrunning"), collectgarbage("stop"), collectgarbage("isrunning"), collectgarbage("restart"))
collectgarbage("setpause", 150)
print(collectgarbage("setpause", 200), (pcall(collectgarbage, "unknown")))
local held = {}
for i = 1, 200 do held[i] = { held, ("x"):rep(10000) .. i } end
local full = collectgarbage("count")
collectgarbage()
print(collectgarbage("step"), collectgarbage("step", 100000))
held = nil
repeat until collectgarbage("step")
collectgarbage()
print(collectgarbage("count") < full / 2)
