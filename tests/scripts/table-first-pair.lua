-- A large table remembers how far its removed entries reach. A key that comes back must be found again.
local function count(t)
  local n = 0
  for _ in pairs(t) do n = n + 1 end
  return n
end

local jobs = {}
for i = 1, 600 do jobs["job" .. i] = i end
for key in next, jobs do
  jobs[key] = nil
  next(jobs)
end
print(next(jobs), count(jobs))

local stores = {
  function(value) jobs.job1 = value end,
  function(value) jobs.job256 = value end,
  function(value) jobs.job257 = value end,
  function(value) jobs["job" .. 400] = value end,
  function(value) rawset(jobs, "job600", value) end,
  function(value) jobs.fresh = value end,
}
for _, store in ipairs(stores) do
  for _ = 1, 2 do
    store(true)
    print(next(jobs), count(jobs))
    store(nil)
    print(next(jobs), count(jobs))
  end
end
