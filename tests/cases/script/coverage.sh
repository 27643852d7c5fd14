#!/usr/bin/env bash
# llvm-cov and llvm-profdata say of our build what they say of clang's, even once the linker has dropped what is unused.
set -euo pipefail
trap 'echo "line $LINENO fails for ${flags:-}" >&2' ERR

cat > shared.h <<'END'
inline int clamp(int x) { return x > 5 && x < 100 ? 5 : x; }
int other(int);
END
cat > in.cpp <<'END'
#include "shared.h"
static int twice(int x) { return 2 * x; }
int (*volatile pointer)(int) = twice;
int main() {
  int sum = 0;
  for (int n = 0; n < 10; n++) sum += n % 3 ? clamp(n) : pointer(other(n));
  return sum != 56;
}
END
cat > other.cpp <<'END'
#include "shared.h"
int other(int x) { return clamp(x) + 1; }
END
ours() { "$TABLESMITH" cc --target=x86_64-linux-gnu "$@"; }
theirs() { clang-22 "$@"; }
# One file goes straight to an object, and the other through text.
report() {
  rm -f ./*.profraw ./*.gc??
  $1 -O2 $flags -c in.cpp
  $1 -O2 $flags -S other.cpp
  clang-22 -c other.s
  clang-22 $flags -fuse-ld=lld -Wl,--gc-sections in.o other.o -o program
  LLVM_PROFILE_FILE=raw.profraw ./program
  if [ "$flags" = --coverage ]; then
    llvm-cov-22 gcov -b -t in.cpp other.cpp
    return
  fi
  llvm-profdata-22 merge raw.profraw -o merged.profdata
  llvm-profdata-22 show --all-functions --counts --ic-targets merged.profdata
  if [[ $flags = *mapping* ]]; then
    llvm-cov-22 show --show-branches=count --show-mcdc program -instr-profile=merged.profdata
    llvm-readelf-22 -S in.o | grep '__llvm_covmap .* R ' > /dev/null
  fi
}
for flags in --coverage "-fprofile-instr-generate -fcoverage-mapping -fcoverage-mcdc" -fprofile-generate; do
  report theirs > expected
  report ours > found
  grep clamp found > /dev/null || grep main found > /dev/null
  diff expected found
done
"$TABLESMITH" asm --target x86_64 other.s -o own.o
[ "$(llvm-readelf-22 -g own.o | grep -c 'group section')" = "$(llvm-readelf-22 -g other.o | grep -c 'group section')" ]

ours -O2 -fprofile-use=merged.profdata in.cpp other.cpp -o program 2> said
[ ! -s said ]
./program
