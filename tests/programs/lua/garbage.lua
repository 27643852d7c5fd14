-- Both modes of the collector, weak tables and finalisers.
---@type integer
local scale = ...

---@type fun(depth: integer): table
local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

---@type fun(node: table): integer
local function size(node)
  return node[1] and 1 + size(node[1]) + size(node[2]) or 1
end

for _, mode in ipairs({ "incremental", "generational" }) do
  collectgarbage(mode)
  local kept, nodes = tree(7), 0
  for round = 1, scale * 8 do
    nodes = nodes + size(tree(6))
    kept[round % 2 + 1] = tree(4)
  end
  print("garbage", mode, nodes, size(kept))
end

local finalised, anchor = 0, {}
local values, keys = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })
local function litter()
  for i = 1, 100 do
    local object = setmetatable({}, { __gc = function() finalised = finalised + 1 end })
    values[i], keys[object] = object, { object }
    if i % 10 == 0 then anchor[i] = object end
  end
end
litter()
collectgarbage()
collectgarbage()
local alive = 0
for _ in pairs(values) do alive = alive + 1 end
for _ in pairs(keys) do alive = alive + 100 end
print(finalised, alive)
