-- Floating-point arithmetic, conversions and comparisons at the edges.
---@type integer
local scale = ...

local inside, series = 0, 0.0
for round = 1, scale do
  for row = -8, 8 do
    for column = -16, 4 do
      local x, y, steps = 0.0, 0.0, 0
      while x * x + y * y <= 4.0 and steps < 40 do
        x, y, steps = x * x - y * y + column / 8, 2.0 * x * y + row / 8, steps + 1
      end
      inside = inside + steps
    end
  end
  for i = 1, 300 do series = series + math.sqrt(i + round) / (i * i) - (i * 0.37) % 0.25 end
end
print("floats", inside, series)

-- Libraries may differ in the last bit of these.
for _, value in ipairs({ math.sin(1), math.cos(2), math.exp(3), math.log(10, 3), math.atan(1, -2), 2 ^ 0.3 }) do
  io.write(("%.12g "):format(value))
end
print()

local nan = 0 / 0
print(nan == nan, nan < nan, nan >= 1, nan ~= nan, 1 / 0, -1 / 0, -0.0, 0.0 == -0.0, 5e-324, 1e308 * 10)
print(math.floor(-3.5), math.ceil(-3.5), 7.5 // 2, -7.5 % 2, math.fmod(-7, 3), math.abs(-2.5), math.modf(-3.25))
print(math.maxinteger + 0.0, math.maxinteger < 2 ^ 63, math.mininteger <= -2 ^ 63, 2 ^ 53 == (1 << 53) + 1)
print(math.tointeger(2 ^ 62), math.tointeger(2 ^ 63), math.mininteger // -1, math.ult(1, -1), 0x1.8p3)
math.randomseed(7)
print(math.random(), math.random(1000000), math.random(-5, 1 << 40), math.max(1, 2.5), math.min(-1, -1.5))
