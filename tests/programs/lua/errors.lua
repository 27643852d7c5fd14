-- Errors, which travel by longjmp.
---@type integer
local scale = ...

---@type fun(depth: integer): integer
local function fail_at(depth)
  if depth == 0 then error({ code = 7 }) end
  return 1 + fail_at(depth - 1)
end

local caught = 0
for _ = 1, scale do
  for depth = 1, 60 do
    local ok, problem = pcall(fail_at, depth % 20)
    caught = caught + (ok and 0 or problem.code) + #select(2, pcall(string.rep))
  end
end
print("errors", caught)

for _, source in ipairs({
  "return 1 + {}", "local t; return t.field", "return #5", "return 1 // 0", "return 1.5 | 1", "return 1 < 'x'",
  "missing()", "x = = 1", "for i = 1, 10, 0 do end", "return ('x'):rep(-1):bad()", "error('plain', 0)",
  "return " .. ("("):rep(300) .. "1" .. (")"):rep(300),
}) do
  local chunk, problem = load(source, "=source")
  print(problem or select(2, pcall(chunk)))
end

print(xpcall(fail_at, function(problem) return problem.code * 6 end, 3))
print(pcall(pcall, error, "nested"))
print(pcall(function()
  local _ <close> = setmetatable({}, { __close = function(_, problem) print("closed by", problem) end })
  error("leaving", 0)
end))
print(pcall(table.sort, { 3, 2, 1 }, function() error("in a callback", 0) end))
