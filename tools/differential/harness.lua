-- Runs generated programs. The runner appends one call of `run` for each.

local function render(value, depth)
  local kind = type(value)
  if kind == "number" then
    return value ~= value and "nan" or string.format("%.17g", value)
  elseif kind == "string" then
    return string.format("%q", value)
  elseif kind == "table" and depth < 5 then
    local members = {}
    for key, member in next, value do
      members[#members + 1] = render(key, depth + 1) .. "=" .. render(member, depth + 1)
    end
    table.sort(members)
    return "{" .. table.concat(members, ",") .. "}"
  end
  return kind == "boolean" and tostring(value) or kind
end

local function show(...)
  local values = table.pack(...)
  for index = 1, values.n do values[index] = render(values[index], 0) end
  io.write(table.concat(values, " "), "\n")
end

local driven = setmetatable({}, { __mode = "k" })

-- Gives back its first argument, by way of a yield when called under `drive`.
local function pause(value)
  if driven[coroutine.running()] then return coroutine.yield(value) end
  return value
end

-- Runs `body` as a coroutine to its end, and answers each yield with the value yielded.
local function drive(body, ...)
  local thread = coroutine.create(body)
  driven[thread] = true
  local function step(ok, ...)
    show(ok, ...)
    if coroutine.status(thread) == "suspended" then return step(coroutine.resume(thread, ...)) end
  end
  step(coroutine.resume(thread, ...))
end

local function run(source, through_bytecode)
  local globals = { show = show, pause = pause, drive = drive }
  for name, value in pairs(_G) do globals[name] = value end
  local chunk, problem = load(source, "=program", "t", globals)
  if chunk and through_bytecode then chunk, problem = load(string.dump(chunk), "=program", "b", globals) end
  if chunk then show(pcall(chunk)) else show("not loaded", problem) end
  io.write("-- end of program\n")
  io.stdout:flush()
end

