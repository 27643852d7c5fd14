// Runs Lua so that all its data has the same addresses in every build, and calls stop_here from all over it.
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>
#include <sys/mman.h>

#define HEAP ((char *)0x20000000)
#define HEAP_SIZE (64 << 20)

static const char script[] = "local words, total = {}, 0\n"
                             "for word in ('the quick brown fox jumps over it'):gmatch('%a+') do\n"
                             "  words[#words + 1] = word:upper():rep(2, '-') .. #words / 4\n"
                             "end\n"
                             "table.sort(words, function(a, b) total = total + #a; return a .. '' < b end)\n"
                             "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
                             "local counter = coroutine.wrap(function(n)\n"
                             "  for i = 1, n do coroutine.yield(('%5.2f %q'):format(i / 3, words[i])) end\n"
                             "end)\n"
                             "local map = setmetatable({}, {__index = function(_, key) return {key} end})\n"
                             "for i = 1, 4 do map[counter(4)] = map[i * 1.5] end\n"
                             "assert(not pcall(error, table.concat(words, ' '):gsub('(%u)-', '%1+')))\n"
                             "assert(load(string.dump(fib)))\n"
                             "collectgarbage()\n"
                             "return fib(6) + #string.pack('i4z', total, utf8.char(955))\n";

static volatile int stops;

__attribute__((noinline)) void stop_here(void) { stops++; }

// Only one of so many allocations stops, which keeps a session short. It is a prime, so as to follow no pattern.
static void now_and_then(void) {
  static int calls;
  if (++calls % 7 == 0) stop_here();
}

static void *allocate(void *unused, void *old, size_t old_size, size_t size) {
  static char *next = HEAP;
  now_and_then();
  if (size == 0) return NULL;
  char *block = next;
  next += (size + 15) & -16;
  return old ? memcpy(block, old, old_size < size ? old_size : size) : block;
}

static void hook(lua_State *state, lua_Debug *event) { now_and_then(); }

int main(void) {
  if (mmap(HEAP, HEAP_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != HEAP) return 2;
  lua_State *state = lua_newstate(allocate, NULL);
  luaL_openlibs(state);
  lua_sethook(state, hook, LUA_MASKCOUNT | LUA_MASKCALL, 3);
  return luaL_dostring(state, script);
}
