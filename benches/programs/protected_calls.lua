-- pcall and xpcall: validating requests, a fifth of which fail in one of three ways.
local function validate(request)
  assert(type(request.slots) == "number", "slots must be a number")
  if request.slots > 60 then error({ code = 400 }) end
  if request.slots == 13 then error("unlucky", 0) end
  return request.slots + request.world.size
end

local function handle(request)
  local ok, result = pcall(validate, request)
  if ok then return result end
  error(result, 0)
end

local function classify(problem) return type(problem) == "table" and problem.code or 500 end

local requests = {}
for index = 1, 1000 do
  requests[index] = { slots = index % 70, world = index % 25 ~= 0 and { size = index % 5 } or nil }
end

local rounds = 1200
local checksum = 0
for _ = 1, rounds do
  for _, request in ipairs(requests) do
    local ok, result = xpcall(handle, classify, request)
    checksum = checksum + (ok and result or -result)
  end
end
print(checksum)
