-- Times each standard library function, and the table and string operations that could grow badly.
-- usage: library.lua [FILTER]     (only the names that contain FILTER)
-- Prints `name<TAB>size<TAB>seconds`, the seconds being for one run of the case at that size.
-- Runs on Lua 5.2 and 5.4; a case is left out where its library is missing.
-- Not timed: print, which would write into the report; os.exit, os.execute and debug.debug; hooks.
local filter = ... or ""
local SECONDS_EACH = 0.02
local SMALL, LARGE = 10, 10000

-- Each case is compiled into a loop of its own, so that no extra call is timed with it.
local TEMPLATE = [[
  local size, path = ...
  local unpack, text, list, shuffled, record = table.unpack, ("lorem 42, "):rep(math.floor(size / 10)), {}, {}, {}
  for i = 1, size do list[i], shuffled[i], record["key" .. i] = i, i * 7919 %% 10007, i end
  local function nothing() end
  %s
  return function(repeats) for round = 1, repeats do %s end end
]]

local path = os.tmpname()

local function seconds_per_run(loop)
  local repeats = 1
  while true do
    local start = os.clock()
    loop(repeats)
    local elapsed = os.clock() - start
    if elapsed >= SECONDS_EACH * 0.75 then return elapsed / repeats end
    repeats = math.ceil(repeats * math.min(20, SECONDS_EACH / math.max(elapsed, 1e-6)))
  end
end

local function measure(name, size, body, setup)
  if not name:find(filter, 1, true) then return end
  local loop = assert(load(TEMPLATE:format(setup or "", body), "=" .. name))(size, path)
  collectgarbage()
  io.stdout:write(("%s\t%d\t%.4e\n"):format(name, size, seconds_per_run(loop)))
end

-- For work that has no size.
local function fixed(name, body, setup) measure(name, 1, body, setup) end

local function call(name, arguments, setup) fixed(name, ("%s(%s)"):format(name, arguments), setup) end

local function sized(name, body, setup)
  measure(name, SMALL, body, setup)
  measure(name, LARGE, body, setup)
end

local function writing(content) return ("local out = io.open(path, 'w') out:write(%s) out:close() "):format(content) end
local SCRIPT = "('x = {1, name = \"a\"}\\n'):rep(size)"
local LINES = writing("('12345 a line\\n'):rep(size)")
local OPEN = "local file = io.open(path, 'r+')"

-- The base library
call("assert", "round, 'message'")
call("collectgarbage", "'count'")
call("getmetatable", "list", "setmetatable(list, {})")
call("pcall", "nothing, round")
call("rawequal", "list, record")
call("rawget", "record, 'key1'")
call("rawlen", "list")
call("rawset", "record, 'key1', round")
call("setmetatable", "list, record")
call("type", "round")
call("xpcall", "nothing, nothing, round")
fixed("error", "pcall(fail)", "local function fail() error('message') end")
fixed("tonumber decimal", "tonumber('1234.5')")
fixed("tonumber base", "tonumber('ff', 16)")
fixed("tostring whole", "tostring(round)")
fixed("tostring fraction", "tostring(round + 0.37)")
sized("collectgarbage full", "collectgarbage()", "for i = 1, size do list[i] = {} end")
sized("dofile", "dofile(path)", writing(SCRIPT))
sized("ipairs", "for _ in ipairs(list) do end")
sized("load source", "load(source)", "local source = " .. SCRIPT)
sized("load bytecode", "load(bytes)", "local bytes = string.dump(load(" .. SCRIPT .. "))")
sized("loadfile", "loadfile(path)", writing(SCRIPT))
sized("next", "local key = next(record) while key do key = next(record, key) end")
sized("pairs array", "for _ in pairs(list) do end")
sized("pairs record", "for _ in pairs(record) do end")
sized("select", "select('#', unpack(list))")

-- Operators and ways to use a table
sized("concatenate in a loop", "local s = '' for i = 1, size do s = s .. 'ab' end")
sized("concatenate two", "local s = text .. round")
sized("compare strings", "local less = text < other", "local other = text .. 'x'")
sized("length", "local length = #list")
sized("append", "local t = {} for i = 1, size do t[#t + 1] = i end")
sized("fill forwards", "local t = {} for i = 1, size do t[i] = i end")
sized("fill backwards", "local t = {} for i = size, 1, -1 do t[i] = i end")
sized("fill sparsely", "local t = {} for i = 1, size do t[i * 1024] = i end")
sized("fill with fractions", "local t = {} for i = 1, size do t[i + 0.5] = i end")
sized("fill with strings", "local t = {} for key in pairs(record) do t[key] = true end")
sized("fill with tables", "local t = {} for i = 1, size do t[{}] = true end")
sized("queue", "head = head + 1 list[head + size], list[head] = head, nil", "local head = 0")
sized("stack", "for i = 1, size do t[#t + 1] = i end for i = 1, size do t[#t] = nil end", "local t = {}")
sized("set churn", "n = n + 1 record[-n - size], record[-n] = true, nil", "local n = 0")
local COPY = "local t = {} for key in pairs(record) do t[key] = true end "
sized("next while deleting", COPY .. "for key in next, t do t[key] = nil end")
sized("next from the start, deleting", COPY .. "while next(t) do t[next(t)] = nil end")

-- table
local SHUFFLED = "local t = {unpack(shuffled)} "
sized("table.concat strings", "table.concat(list, ',')", "for i = 1, size do list[i] = 'word' end")
sized("table.concat numbers", "table.concat(list, ',')")
sized("table.insert last", "local t = {} for i = 1, size do table.insert(t, i) end")
sized("table.insert first", "table.insert(list, 1, 0) list[size + 1] = nil")
sized("table.remove last", SHUFFLED .. "for i = 1, size do table.remove(t) end")
sized("table.remove first", "table.remove(list, 1) list[size] = 0")
sized("table.pack", "table.pack(unpack(list))")
sized("table.unpack", "unpack(list)")
sized("table.sort numbers", SHUFFLED .. "table.sort(t)")
sized("table.sort sorted", "table.sort(list)")
sized("table.sort strings", SHUFFLED .. "table.sort(t)", "for i = 1, size do shuffled[i] = 'k' .. shuffled[i] end")
sized("table.sort comparator", SHUFFLED .. "table.sort(t, function(a, b) return a > b end)")
if table.maxn then sized("table.maxn", "table.maxn(list)") end

-- string
sized("string.byte", "text:byte(1, -1)")
sized("string.char", "string.char(unpack(list))", "for i = 1, size do list[i] = i % 256 end")
sized("string.dump", "string.dump(chunk)", "local chunk = load(" .. SCRIPT .. ")")
sized("string.find plain", "text:find('lorem 43', 1, true)")
sized("string.find pattern", "text:find('%d%a')")
sized("string.format %s", "('<%s>'):format(text)")
sized("string.format %q", "('%q'):format(text)")
fixed("string.format %d", "('%5d'):format(round)")
fixed("string.format %f", "('%.2f'):format(round / 7)")
fixed("string.format %g", "('%.14g'):format(round / 7)")
sized("string.gmatch", "for _ in text:gmatch('%w+') do end")
sized("string.gsub string", "text:gsub('%d+', '<%0>')")
sized("string.gsub literal", "text:gsub('lorem', 'ipsum')")
sized("string.gsub table", "text:gsub('%a+', record)", "record.lorem = 'ipsum'")
sized("string.gsub function", "text:gsub('%a+', nothing)")
sized("string.match", "text:match('^%s*(.-)%s*$')")
sized("string.rep", "('ab'):rep(size)")
sized("string.sub", "text:sub(2, -2)")
for name in ("len lower reverse upper"):gmatch("%S+") do sized("string." .. name, "text:" .. name .. "()") end

-- math and bit32
local function call_each(library, names, arguments)
  for name in names:gmatch("%S+") do
    if _G[library] and _G[library][name] then call(library .. "." .. name, arguments) end
  end
end
call_each("math", "abs acos asin atan ceil cos cosh deg exp floor frexp log log10 modf rad", "0.625")
call_each("math", "sin sinh sqrt tan tanh", "0.625")
call_each("math", "atan2 fmod ldexp max min pow", "round + 0.5, 3")
call_each("math", "random randomseed", "100")
call_each("bit32", "arshift band bnot bor btest bxor extract lrotate lshift rrotate rshift", "round, 5")
call_each("bit32", "replace", "round, 1, 5")

-- coroutine
local FOREVER = "local function forever() while true do coroutine.yield() end end "
local THREAD = FOREVER .. "local thread = coroutine.create(forever)"
call("coroutine.create", "nothing")
call("coroutine.resume", "thread", THREAD)
call("coroutine.running", "")
call("coroutine.status", "thread", THREAD)
fixed("coroutine.wrap", "coroutine.wrap(nothing)()")
fixed("coroutine.yield", "step()", FOREVER .. "local step = coroutine.wrap(forever)")

-- os
call("os.clock", "")
call("os.date", "'!%Y-%m-%d %H:%M:%S', round")
call("os.difftime", "round, 1")
call("os.getenv", "'HOME'")
call("os.rename", "path, path")
call("os.setlocale", "")
call("os.time", "date", "local date = {year = 2020, month = 5, day = 17}")
fixed("os.tmpname and os.remove", "os.remove(os.tmpname())")

-- io
call("io.input", "")
call("io.output", "")
call("io.type", "io.stdout")
fixed("io.open and io.close", "io.close(io.open(path))")
fixed("io.tmpfile", "io.tmpfile():close()")
fixed("file:flush", "file:seek('set') file:write('x') file:flush()", OPEN)
fixed("file:seek", "file:seek('set')", OPEN)
fixed("file:setvbuf", "file:setvbuf('full')", OPEN)
sized("io.lines", "for _ in io.lines(path) do end", LINES)
sized("io.read", "io.input():seek('set') while io.read() do end", LINES .. "io.input(path)")
sized("io.write", "io.output():seek('set') for i = 1, size do io.write('word', i) end io.flush()", "io.output(path)")
sized("file:lines", "file:seek('set') for _ in file:lines() do end", LINES .. OPEN)
sized("file:read all", "file:seek('set') file:read('*a')", LINES .. OPEN)
sized("file:read numbers", "file:seek('set') while file:read('*n', '*l') do end", LINES .. OPEN)
sized("file:write", "file:seek('set') file:write(text) file:flush()", OPEN)

-- package and debug
local CLOSURE = "local function closure(parameter) return size end"
call("require", "'string'")
call("package.searchpath", "'absent', './?.lua'")
call("debug.getinfo", "1, 'Sl'")
call("debug.getlocal", "1, 1")
call("debug.getmetatable", "text")
call("debug.getregistry", "")
call("debug.getupvalue", "closure, 1", CLOSURE)
call("debug.getuservalue", "io.stdout")
call("debug.setlocal", "1, 1, repeats")
call("debug.setmetatable", "list, record")
call("debug.setupvalue", "closure, 1, size", CLOSURE)
call("debug.setuservalue", "file, record", OPEN)
call("debug.traceback", "'message'")
call("debug.upvalueid", "closure, 1", CLOSURE)
call("debug.upvaluejoin", "closure, 1, closure, 1", CLOSURE)

os.remove(path)
