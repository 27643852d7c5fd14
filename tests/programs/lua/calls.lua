-- Recursion, closures, variadic functions, tail calls, methods, and chunks compiled at run time.
---@type integer
local scale = ...

---@type fun(n: integer): integer
local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

---@type fun(n: integer, total: integer): integer
local function count_down(n, total)
  if n == 0 then return total end
  return count_down(n - 1, total + n)
end

---@type fun(step: integer): fun(): integer
local function counter(step)
  local value = 0
  return function()
    value = value + step
    return value
  end
end

---@type fun(...: integer): integer, integer
local function sum(...)
  local total = 0
  for i = 1, select("#", ...) do total = total + select(i, ...) end
  return total, select("#", ...)
end

---@class Account
---@field balance integer
local Account = {}
Account.__index = Account

---@param amount integer
---@return Account
function Account:deposit(amount)
  self.balance = self.balance + amount
  return self
end

local total, account = 0, setmetatable({ balance = 0 }, Account)
for round = 1, scale do
  local next_value = counter(round)
  total = total + fibonacci(18) + count_down(2000, 0)
  for i = 1, 300 do
    account:deposit(next_value()):deposit((sum(i, 2, 3, 4, 5)))
  end
end
print("calls", total, account.balance, sum(table.unpack({ 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 })))

local chunk = assert(load([[
  local a, b = ...
  for i = 10, 1, -3 do
    if i % 2 == 0 then goto continue end
    repeat a = a * 3 // 2 until a > b
    ::continue::
  end
  return a, a << 40 | b, ~a, -a % 7, -a // 7, a >> 1 ~ b
]]))
print(chunk(5, 1000))
print(assert(load(string.dump(chunk, true), "dumped", "b"))(7, 123456789012))
