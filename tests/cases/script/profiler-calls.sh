#!/usr/bin/env bash
# `-pg` gives gprof its counts of calls, and `-finstrument-functions-after-inlining` calls its hooks in pairs.
set -euo pipefail
trap 'echo "line $LINENO fails for ${target:-} ${flag:-}" >&2' ERR

cat > in.c <<'END'
#include <stdarg.h>
#define APART __attribute__((noinline))
volatile double sum;
APART void inner(int a, double b, int c) { sum += a * b + c; }
APART void outer(int count, ...) {
  va_list list;
  va_start(list, count);
  for (int n = 0; n < count; n++) inner(n, va_arg(list, double), 1);
  va_end(list);
}
APART void jumps(int a, double b, int c) { inner(a, b, c); }
APART void must_jump(int a, double b, int c) { __attribute__((musttail)) return inner(a, b, c); }
static inline void vanishes(void) { outer(3, 1.0, 2.0, 3.0); }
int main(void) {
  for (int n = 0; n < 7; n++) vanishes();
  jumps(1, 2, 3);
  must_jump(1, 2, 3);
  return sum != 7 * 11 + 10;
}
END
cat > hooks.c <<'END'
#include <stdlib.h>
#include <unistd.h>
static void *functions[8], *callers[8];
static int depth, calls, inners;
void inner(int, double, int);
void __cyg_profile_func_enter(void *function, void *caller) {
  functions[depth] = function, callers[depth++] = caller, calls++, inners += function == inner;
}
void __cyg_profile_func_exit(void *function, void *caller) {
  if (functions[--depth] != function || callers[depth] != caller || (unsigned long)caller >> 48) abort();
}
__attribute__((destructor)) static void judge(void) { if (depth || calls != 33 || inners != 23) _exit(9); }
END
for target in x86_64 aarch64 riscv64; do
  run=(qemu-$target -L /usr/$target-linux-gnu)
  case $target in
    x86_64) more=("-mfentry -fcf-protection"); run=() ;;
    aarch64) more=(-mbranch-protection=standard); run+=(-cpu max,pauth-impdef=on) ;;
    riscv64) more=() ;;
  esac
  link() { clang-22 --target=$target-linux-gnu -fuse-ld=lld "$@" -o program; }
  for flag in "" "${more[@]}"; do
    "$TABLESMITH" cc --target=$target-linux-gnu -O2 -pg $flag -c in.c
    link -pg in.o
    "${run[@]}" ./program
    gprof -b -p program gmon.out > table
    [ "$(awk 'NF == 7 && $4 + 0 { print $7, $4 }' table | sort | xargs)" = "inner 23 jumps 1 must_jump 1 outer 7" ]
    if [[ $flag = -mfentry* ]]; then
      "$TABLESMITH" cc --target=$target-linux-gnu -O2 -pg $flag -S in.c
      [ "$(grep -A3 '^inner:' in.s | grep -v cfi | xargs)" = "inner: endbr64 callq __fentry__" ]
    else
      "$TABLESMITH" cc --target=$target-linux-gnu -O2 -finstrument-functions-after-inlining $flag -S in.c
      link in.s hooks.c
      "${run[@]}" ./program
    fi
  done
done
