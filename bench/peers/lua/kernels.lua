-- programs/kernels in the Lua that both 5.1 and 5.4 accept.
local floor, sqrt = math.floor, math.sqrt

local state = 1
local function below(limit)
  state = state * 48271 % 2147483647
  return state % limit
end

local kernels = {}

local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

function kernels.recursion(n)
  local total = 0
  for i = 0, n - 1 do total = total + fib(15 + i % 2) end
  return total
end

function kernels.sieve(n)
  local primes = 0
  for round = 0, n - 1 do
    local limit, crossed = 50000 + round % 10, {}
    for i = 1, limit do crossed[i] = false end
    for i = 2, limit - 1 do
      if not crossed[i] then
        primes = primes + 1
        for j = i * i, limit - 1, i do crossed[j] = true end
      end
    end
  end
  return primes
end

local function square()
  local rows = {}
  for i = 1, 60 do
    local row = {}
    for j = 1, 60 do row[j] = below(100) end
    rows[i] = row
  end
  return rows
end

function kernels.matrix(n)
  local a, b, product, total = square(), square(), square(), 0
  for round = 0, n - 1 do
    for i = 1, 60 do
      for j = 1, 60 do
        local sum = 0
        for k = 1, 60 do sum = sum + a[i][k] * b[k][j] end
        product[i][j] = sum
      end
    end
    total = total + product[round % 60 + 1][8]
  end
  return total
end

local function advance(bodies, dt)
  for i = 1, #bodies do
    for j = 1, #bodies do
      if i ~= j then
        local dx, dy = bodies[j].x - bodies[i].x, bodies[j].y - bodies[i].y
        local squared = dx * dx + dy * dy + 0.5
        local pull = bodies[j].mass * dt / (squared * sqrt(squared))
        bodies[i].vx = bodies[i].vx + dx * pull
        bodies[i].vy = bodies[i].vy + dy * pull
      end
    end
  end
  for _, body in ipairs(bodies) do
    body.x, body.y = body.x + body.vx * dt, body.y + body.vy * dt
  end
end

function kernels.floats(n)
  local bodies = {}
  for i = 0, 5 do bodies[i + 1] = { x = i * 3.0, y = i * i % 7 + 0.0, vx = 0.0, vy = 0.0, mass = i + 1.0 } end
  for _ = 1, n do advance(bodies, 0.001) end
  return (math.modf(bodies[1].x * 1000))
end

local function sort_with(n, sort)
  local total = 0
  for _ = 1, n do
    local xs = {}
    for i = 1, 10000 do xs[i] = below(1000000) end
    sort(xs)
    total = total + xs[5001]
  end
  return total
end

local function quicksort(xs, low, high)
  if low >= high then return end
  local pivot, i, j = xs[floor((low + high) / 2)], low, high
  while i <= j do
    while xs[i] < pivot do i = i + 1 end
    while xs[j] > pivot do j = j - 1 end
    if i <= j then
      local held = xs[i]
      xs[i] = xs[j]
      xs[j] = held
      i, j = i + 1, j - 1
    end
  end
  quicksort(xs, low, j)
  quicksort(xs, i, high)
end

function kernels.sort(n) return sort_with(n, table.sort) end
function kernels.quicksort(n) return sort_with(n, function(xs) quicksort(xs, 1, #xs) end) end

function kernels.queue(n)
  local total, steps = 0, { 1, -1, 200, -200 }
  for _ = 1, n do
    local distance = {}
    for cell = 1, 40000 do distance[cell] = below(5) == 0 and -2 or -1 end
    local open, head, tail = { 1 }, 1, 1
    distance[1] = 0
    while head <= tail do
      local cell = open[head]
      head, total = head + 1, total + distance[cell]
      for s = 1, 4 do
        local next = cell + steps[s]
        if next >= 1 and next <= 40000 and distance[next] == -1 then
          distance[next], tail = distance[cell] + 1, tail + 1
          open[tail] = next
        end
      end
    end
  end
  return total
end

function kernels.fifo(n)
  local waiting, head, tail, total = {}, 1, 500, 0
  for i = 1, 500 do waiting[i] = i - 1 end
  for turn = 0, n - 1 do
    local task = waiting[head]
    head, tail, total = head % 512 + 1, tail % 512 + 1, total + task
    waiting[tail] = (task + turn) % 1000
  end
  return total
end

local function grow(depth)
  if depth == 0 then return {} end
  return { left = grow(depth - 1), right = grow(depth - 1) }
end

local function nodes(tree)
  if not tree then return 0 end
  return 1 + nodes(tree.left) + nodes(tree.right)
end

function kernels.allocation(n)
  local total = 0
  for _ = 1, n do total = total + nodes(grow(10)) end
  return total
end

local function formula(depth)
  local kind = below(2)
  if depth == 0 then return kind == 0 and { tag = "variable" } or { tag = "number", value = below(9) } end
  return { tag = kind == 0 and "sum" or "product", left = formula(depth - 1), right = formula(depth - 1) }
end

local function evaluate(e, x)
  local tag = e.tag
  if tag == "number" then return e.value end
  if tag == "variable" then return x end
  if tag == "sum" then return evaluate(e.left, x) + evaluate(e.right, x) end
  return evaluate(e.left, x) * evaluate(e.right, x) % 10007
end

function kernels.unions(n)
  local e, total = formula(8), 0
  for x = 0, n - 1 do total = total + evaluate(e, x % 100) end
  return total
end

function kernels.instructions(n)
  local program, total, min, max = {}, 0, math.min, math.max
  for i = 1, 50 do
    local operand = below(1000)
    program[i] = ({
      { tag = "add", a = operand }, { tag = "scale", a = operand % 7 + 1, b = operand }, { tag = "cap", a = operand * 64 + 63 },
      { tag = "clamp", a = -operand * 100, b = operand * 100 }, { tag = "negate" },
    })[below(5) + 1]
  end
  for round = 0, n - 1 do
    local x = round % 1000
    for i = 1, #program do
      local instruction = program[i]
      local tag = instruction.tag
      if tag == "add" then x = x + instruction.a
      elseif tag == "scale" then x = x * instruction.a + instruction.b
      elseif tag == "cap" then x = min(x, instruction.a)
      elseif tag == "clamp" then x = max(instruction.a, min(x, instruction.b))
      else x = -x end
    end
    total = total + x
  end
  return total
end

local Square, Oblong = {}, {}
Square.__index, Oblong.__index = Square, Oblong
function Square:area(scale) return self.side * self.side * scale end
function Oblong:area(scale) return self.width * self.height * scale end

function kernels.interfaces(n)
  local shapes, total = {}, 0
  for i = 0, 999 do
    shapes[i + 1] = below(2) == 0 and setmetatable({ side = i % 10 }, Square) or setmetatable({ width = i % 7, height = 3 }, Oblong)
  end
  for round = 0, n - 1 do
    for i = 1, #shapes do total = total + shapes[i]:area(round % 3) end
  end
  return total
end

local function withdraw(balance, amount)
  if amount > balance then error("insufficient funds", 0) end
  return balance - amount
end

function kernels.try(n)
  local total = 0
  for _ = 1, n do
    local ok, value = pcall(withdraw, 95, below(101))
    total = total + (ok and value or #value)
  end
  return total
end

kernels["word-count"] = function(n)
  local vocabulary, counts, total = {}, {}, 0
  for i = 1, 20000 do vocabulary[i] = "word" .. below(1000000) end
  for _ = 1, n do
    local word = vocabulary[below(20000) + 1]
    counts[word] = (counts[word] or 0) + 1
  end
  for word, count in pairs(counts) do total = total + #word * count end
  return total
end

function kernels.append(n)
  local total = 0
  for _ = 1, n do
    local parts = {}
    for i = 0, 999 do parts[i + 1] = "<li>" .. i .. "</li>" end
    total = total + #table.concat(parts)
  end
  return total
end

local function split(text, separator)
  local pieces, from = {}, 1
  while true do
    local at = text:find(separator, from, true)
    pieces[#pieces + 1] = text:sub(from, (at or 0) - 1)
    if not at then return pieces end
    from = at + 1
  end
end

function kernels.parse(n)
  local lines, total = {}, 0
  for i = 0, 999 do
    local price = below(1000)
    lines[i + 1] = "item" .. i .. ", " .. price .. " ," .. below(50) .. ",ok"
  end
  local input = table.concat(lines, "\n")
  for _ = 1, n do
    for _, line in ipairs(split(input, "\n")) do
      local fields = split(line, ",")
      if fields[1]:sub(1, 4) == "item" and fields[4] == "ok" then total = total + tonumber(fields[2]) * tonumber(fields[3]) end
    end
    for i = 1, #input do
      if input:byte(i) == 32 then total = total + 1 end
    end
  end
  return total
end

local function scaler(by) return function(n) return n * by % 1009 end end
local function shifter(by) return function(n) return n + by end end
local function halve(n) return (n - n % 2) / 2 end

kernels["function-values"] = function(n)
  local steps, total = {}, 0
  for i = 0, 999 do
    local kind = below(3)
    steps[i + 1] = kind == 0 and scaler(i) or kind == 1 and shifter(i) or halve
  end
  for round = 0, n - 1 do
    for i = 1, #steps do total = total + steps[i](round) end
  end
  return total
end

local Stack = {}
Stack.__index = Stack

function Stack:put(item)
  self.size = self.size + 1
  self.items[self.size] = item
end

function Stack:next()
  local size = self.size
  if size == 0 then return nil end
  self.size = size - 1
  return self.items[size]
end

local function fold(items, state, step)
  for i = 1, #items do state = step(state, items[i]) end
  return state
end

function kernels.generics(n)
  local stack, total = setmetatable({ items = {}, size = 0 }, Stack), 0
  for round = 0, n - 1 do
    for i = 0, 999 do stack:put(i + round) end
    total = total + fold(stack.items, 0, function(sum, item) return sum + item % (round + 1) end)
    for item in stack.next, stack do total = total + item end
  end
  return total
end

local name, n = arg[1], tonumber(arg[2])
local started = os.clock()
local result = kernels[name](n)
print(string.format("%s %d %.0f %.0f", name, n, (os.clock() - started) * 1e6, result))
