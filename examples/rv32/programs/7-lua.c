// Runs its argument as a program in Lua.
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

int main(int argc, char **argv) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  if (argc > 1 && luaL_dostring(lua, argv[1])) {
    fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    return 1;
  }
}
