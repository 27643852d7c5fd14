-- Arrays, hashes, sorting and metamethods.
---@type integer
local scale = ...

local seed = 42
---@type fun(limit: integer): integer
local function random(limit)
  seed = seed * 6364136223846793005 + 1442695040888963407
  return (seed >> 33) % limit + 1
end

local primes, check = 0, 0
for _ = 1, scale do
  local composite = {}
  for i = 2, 3000 do
    if not composite[i] then
      primes = primes + 1
      for j = i * i, 3000, i do composite[j] = true end
    end
  end

  local numbers, counts = {}, {}
  for i = 1, 300 do numbers[i] = random(100000) end
  table.sort(numbers, function(a, b) return a > b end)
  for i, number in ipairs(numbers) do
    local key = i % 3 == 0 and "key" .. number % 50 or i % 3 == 1 and number % 50 + 0.5 or -number
    counts[key] = (counts[key] or 0) + i
  end
  for _, count in pairs(counts) do check = check + count * count end
  for _ = 1, 20 do table.insert(numbers, random(#numbers), table.remove(numbers, 1)) end
  check = check + numbers[100] + #table.move(numbers, 1, 50, 3, {}) % 2
end
print("tables", primes, check)

local words = { "pear", "fig", "apple", "quince", "date", "apples" }
table.sort(words)
print(table.concat(words, ","), table.pack(1, nil, 3).n, next({}), rawlen(words))

local vector = {}
vector.__add = function(a, b) return setmetatable({ x = a.x + b.x }, vector) end
vector.__eq = function(a, b) return a.x == b.x end
vector.__lt = function(a, b) return a.x < b.x end
vector.__len = function(a) return a.x end
vector.__call = function(a, factor) return a.x * factor end
vector.__concat = function(a, text) return a.x .. text end
vector.__index = function(_, key) return key .. "?" end
vector.__tostring = function(a) return "<" .. a.x .. ">" end
local one, two = setmetatable({ x = 1 }, vector), setmetatable({ x = 2 }, vector)
print(one + two, one + one == two, two < one, #two, two(21), one .. "st", one.missing)
