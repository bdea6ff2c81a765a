-- Commands, the system's messages, and local time in the zone that the test sets: central Europe.
io.write("before ")
io.flush()
print(os.execute("echo child"))
print(os.execute(), os.execute("exit 3"))
print(os.execute("kill -TERM $$"))
print(io.open("absent"))
print(os.remove("absent"))
print(os.rename("absent", "other"))
print(pcall(io.lines, "absent"))
print(loadfile("absent"))
print(io.open("."):read(1))
print(os.getenv("TZ"), os.getenv("="), os.setlocale(), os.setlocale("C", "time"), os.setlocale("nowhere"))
local name = os.tmpname()
print(io.open(name):read("*a"), os.remove(name))
for _, time in ipairs { 1704067200, 1711846799, 1711846800, 1729990799, 1729990800 } do
  local date = os.date("*t", time)
  print(os.date("%F %T %z %Z", time), date.isdst, os.time(date) == time)
end
print(os.time { year = 2024, month = 7, day = 1 }, os.time { year = 2024, month = 7, day = 1, isdst = false })
print(os.time { year = 2024, month = 3, day = 31, hour = 2, min = 30 })
print(os.time { year = 2024, month = -11, day = -400, hour = 50, sec = "-1" })
for year = 0, 11 do
  print(os.date("!%C %g %G %h %r %R %u %U %V %W %j %Ey %Od%t%z", 945561600 + year * 31556952 + 12 * 86400))
end
for _, time in ipairs { -1, -2203891200, 253402300800, 13574563200 } do print(os.date("!%c", time)) end
print(pcall(function() os.date("%Ez rest") end))
print(pcall(function() os.date("%") end))
