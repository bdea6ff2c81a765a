-- Mixed work: scanning, parsing and evaluating arithmetic, with branches on strings and bytes.
local function scan(text)
  local tokens, position = {}, 1
  while position <= #text do
    local byte, start = text:byte(position), position
    position = position + 1
    if byte >= 48 and byte <= 57 then
      while (text:byte(position) or 0) >= 48 and text:byte(position) <= 57 do position = position + 1 end
      table.insert(tokens, { kind = "number", value = tonumber(text:sub(start, position - 1)) })
    elseif byte >= 97 then
      table.insert(tokens, { kind = "name", value = string.char(byte) })
    elseif byte ~= 32 then
      table.insert(tokens, { kind = text:sub(start, start) })
    end
  end
  return tokens
end

local precedence = { ["+"] = 1, ["-"] = 1, ["*"] = 2, ["%"] = 2 }

local function parse(tokens)
  local position = 0
  local function expression(floor)
    position = position + 1
    local left = tokens[position]
    if left.kind == "(" then
      left = expression(0)
      position = position + 1
    end
    while true do
      local operator = tokens[position + 1]
      local level = operator and precedence[operator.kind]
      if not level or level <= floor then return left end
      position = position + 1
      left = { kind = operator.kind, left = left, right = expression(level) }
    end
  end
  return expression(0)
end

local function evaluate(node, variables)
  local kind = node.kind
  if kind == "number" then return node.value end
  if kind == "name" then return variables[node.value] end
  local left, right = evaluate(node.left, variables), evaluate(node.right, variables)
  if kind == "+" then return left + right end
  if kind == "-" then return left - right end
  if kind == "*" then return left * right end
  return left % right
end

local rounds = 620
local checksum = 0
for round = 1, rounds do
  local tree = parse(scan(("(x * 31 + y) % 1009 - (y - 17) * (x % 13) + "):rep(20) .. round))
  for x = 1, 30 do checksum = (checksum + evaluate(tree, { x = x, y = round })) % 1000003 end
end
print(checksum)
