#!/usr/bin/env bash
# gdb finds the variables of the copy of an inline function that a linker keeps, though the other has other code, and
# those of a function with inline assembly. The debug data of what is dropped gets in nobody's way.
set -euo pipefail

cat > shared.h <<'END'
template <typename Item> struct Cell { Item item; };
__attribute__((noinline)) inline int doubled(Cell<int> cell) {
  volatile int twice = cell.item * 2;
  return twice;
}
END
cat > first.cpp <<'END'
#include "shared.h"
int spare(int unused) { return unused + 1; }
int first(int given) { return doubled({given}); }
END
cat > second.cpp <<'END'
#include "shared.h"
int first(int given);
static inline int inlined(int part) { return doubled({part}) + part; }
extern "C" __attribute__((noinline)) void run(int seed) {
  asm volatile(".rept 300\n nop\n .endr");
  asm volatile("syscall" : : "a"(60), "D"(inlined(seed + 1) + first(seed)));
}
extern "C" void _start() { run(20); asm volatile(""); }
END
flags=(--target=x86_64-linux-gnu -g -fno-pic -fno-exceptions -fno-asynchronous-unwind-tables -ffunction-sections -c)
"$TABLESMITH" cc "${flags[@]}" -O0 first.cpp
"$TABLESMITH" cc "${flags[@]}" -O2 second.cpp
"$TABLESMITH" link --gc-sections first.o second.o -o own
ld.lld-22 --gc-sections first.o second.o -o other
for program in own other; do
  llvm-dwarfdump-22 --verify --quiet $program
  gdb --batch --nx -ex 'break shared.h:4' -ex run -ex 'print twice' -ex 'print cell' -ex backtrace ./$program > session 2>&1
  for expected in '$1 = 42' '$2 = {item = 21}' ' inlined (part=21) at second.cpp:3' '20) at second.cpp:6' ' _start () at'; do
    grep -qF -- "$expected" session || { echo "$program lacks $expected" >&2; cat session >&2; exit 1; }
  done
done
