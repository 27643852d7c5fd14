#!/usr/bin/env bash
# Fetching ahead, a breakpoint and the cycle counter are the processor's own instructions, and a program goes on after them.
set -euo pipefail

cat > hints.c <<'EOF'
#include <signal.h>
#include <unistd.h>
static void stop(int signal) { _exit(0); }
int main(int count, char **words) {
  __builtin_prefetch(words);
  __builtin_prefetch((char *)0 + count, 1, 0);
  unsigned long long start = __builtin_readcyclecounter();
  usleep(1000);
  if (__builtin_readcyclecounter() == start) return 1;
  signal(SIGTRAP, stop);
  __builtin_debugtrap();
  return 2;
}
EOF

check() {
  local target=$1
  shift
  "$TABLESMITH" cc --verify --target=$target-linux-gnu -O2 -S hints.c
  for wanted in "$@"; do grep -q "$wanted" hints.s || { echo "$target lacks $wanted" >&2; exit 1; }; done
  "$TABLESMITH" cc --verify --target=$target-linux-gnu -O2 -static -fuse-ld=lld hints.c -o hints
  $([ $target = "$(uname -m)" ] || echo qemu-$target) ./hints
}
check x86_64 prefetcht0 prefetchnta rdtsc int3
check aarch64 pldl1keep pstl1strm CNTVCT_EL0 'brk.#0xf000'
check riscv64 rdcycle ebreak

cat > small.c <<'EOF'
void hint(char *place) { __builtin_prefetch(place); __builtin_debugtrap(); }
EOF
"$TABLESMITH" cc --verify --target hexagon -O2 -S small.c
grep -q dcfetch small.s
"$TABLESMITH" cc --verify --target thumbv6m -O2 -S small.c
grep -q bkpt small.s
