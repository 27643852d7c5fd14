// Usage: lua SCALE SCRIPT...
// Runs each script in a state of its own. A script takes SCALE as its argument, and its work grows with it.
#include <stdio.h>
#include <stdlib.h>

#include <lauxlib.h>
#include <lualib.h>

int main(int argc, char **argv) {
  for (int i = 2; i < argc; i++) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    int status = luaL_loadfile(state, argv[i]);
    if (status == LUA_OK) {
      lua_pushinteger(state, atoi(argv[1]));
      status = lua_pcall(state, 1, 0, 0);
    }
    if (status != LUA_OK) {
      fprintf(stderr, "%s\n", lua_tostring(state, -1));
      return 1;
    }
    lua_close(state);
  }
  return argc > 2 ? 0 : 2;
}
