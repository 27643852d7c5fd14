-- Generators, pipelines, and yields across protected calls.
---@type integer
local scale = ...

---@type fun(limit: integer): fun(): integer?
local function numbers(limit)
  return coroutine.wrap(function()
    for i = 1, limit do coroutine.yield(i) end
  end)
end

---@type fun(source: (fun(): integer?), divisor: integer): fun(): integer?
local function without_multiples(source, divisor)
  return coroutine.wrap(function()
    for value in source do
      if value % divisor ~= 0 then coroutine.yield(value) end
    end
  end)
end

local total = 0
for _ = 1, scale do
  for value in without_multiples(without_multiples(numbers(400), 2), 3) do total = total + value end
end
print("coroutines", total)

local worker = coroutine.create(function(a, b)
  print(pcall(function() error(coroutine.yield(a + b, a * b), 0) end))
  print(coroutine.isyieldable(), coroutine.yield())
  error("finished", 0)
end)
print(coroutine.resume(worker, 3, 4))
print(coroutine.resume(worker, "passed in"), coroutine.status(worker))
print(coroutine.resume(worker, 1, 2, 3))
print(coroutine.status(worker), coroutine.resume(worker))

local suspended = coroutine.create(function()
  local _ <close> = setmetatable({}, { __close = function() print("closed") end })
  coroutine.yield()
end)
coroutine.resume(suspended)
print(coroutine.close(suspended))
