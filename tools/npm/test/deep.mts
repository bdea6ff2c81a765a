/** Uses the most native stack that a script can: callbacks to their limit, with the deepest work at the bottom. */
export const DEEPEST = `
  local sources = {
    "return " .. ("{"):rep(190) .. "x" .. ("}"):rep(190),
    "return " .. ("f("):rep(190) .. (")"):rep(190),
    ("function f() "):rep(190) .. ("end "):rep(190),
    ("if x then "):rep(190) .. ("end "):rep(190),
  }
  local function work()
    for _, source in ipairs(sources) do string.dump(assert(load(source))) end
    assert(("a"):rep(190):find(("a?"):rep(190)))
  end
  local depths = {}
  for _, nest in ipairs {
    function(inner) ("x"):gsub(".", inner) end,
    function(inner) table.sort({ 1, 2 }, inner) end,
    function(inner) ("%s"):format(setmetatable({}, { __tostring = inner })) end,
    function(inner) assert(load(inner)) end,
  } do
    local depth, failure = 0
    local function descend()
      depth = depth + 1
      if depth > 180 then failure = failure or select(2, pcall(work)) end
      nest(descend)
    end
    pcall(descend)
    depths[#depths + 1] = depth > 180 and not failure
  end
  return depths`;
