-- Tables keyed by strings: word counts, a trie, and settings merged over defaults.
local syllables, words = { "ba", "ko", "ri", "su", "ne", "ta", "mi", "lo", "wen", "dy", "max" }, {}
local seed = 7
for index = 1, 20000 do
  local word = ""
  for _ = 0, index % 4 do
    seed = seed * 16807 % 2147483647
    word = word .. syllables[seed % #syllables + 1]
  end
  words[index] = word
end

local function merged(defaults, overrides)
  local result = {}
  for key, value in pairs(defaults) do result[key] = value end
  for key, value in pairs(overrides) do result[key] = value end
  return result
end

local rounds = 36
local checksum = 0
for round = 1, rounds do
  local counts, trie = {}, {}
  for _, word in ipairs(words) do counts[word] = (counts[word] or 0) + 1 end
  for word, count in pairs(counts) do
    local node = trie
    for position = 1, #word, 3 do
      local piece = word:sub(position, position + 2)
      if not node[piece] then
        node[piece] = {}
        checksum = checksum + 1
      end
      node = node[piece]
    end
    local settings = merged({ day = 10, dusk = 4, night = 2, season = "autumn" }, { night = count + round })
    checksum = checksum + settings.day + settings.night
  end
end
print(checksum)
