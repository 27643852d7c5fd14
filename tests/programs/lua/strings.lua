-- Patterns, formatting, packing and UTF-8.
---@type integer
local scale = ...

local text = ("the quick (brown) fox, aged 12, jumps over 345 lazy dogs; "):rep(12)
local hash = 0
for round = 1, scale do
  local parts = {}
  for word, gap in text:gmatch("(%w+)(%W+)") do
    parts[#parts + 1] = ("%-6s%3d%x"):format(word:reverse():upper(), #gap, round)
  end
  local joined = table.concat(parts, " "):gsub("%d+", function(digits) return #digits end)
  joined = joined .. text:gsub("%f[%a](%a)(%a*)", "%2%1ay"):gsub("%b()", string.upper)
  for i = 1, #joined do hash = (hash * 31 + joined:byte(i)) & 0xffffffffff end
end
print("strings", hash)

print(text:find("lazy", 100, true), text:match("aged (%d+).-(%d+)()"))
print(("%5.2f|%+d|%#x|%q|%10.3s|%c|%e"):format(3.14159, 42, 255, "a\n\0b", "abcdef", 65, 12345.678))
print(("abc"):sub(-2), ("x"):rep(3, "-"), "a" < "B", "10" + 5, "0x10" * 2, 10 .. 20, tonumber("zz", 36))

local packed = string.pack("<i2>I3<i8ds1zf", -2, 0xabcdef, math.mininteger, 1.5, "hi", "zero", 0.25)
print(#packed, string.unpack("<i2>I3<i8ds1zf", packed))
local wide = utf8.char(72, 228, 8364, 128512)
print(#wide, utf8.len(wide), utf8.offset(wide, 3), utf8.codepoint(wide, 1, -1))
