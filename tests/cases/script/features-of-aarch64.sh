#!/usr/bin/env bash
# Atomics are single instructions in a function with LSE, and loops in any other. SVE is refused by name.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }
code() { llvm-objdump-22 -d --no-show-raw-insn --disassemble-symbols="$2" "$1"; }
has() { for word in "${@:3}"; do code "$1" "$2" | grep -wF -- "$word" > /dev/null || fail "$2 in $1 lacks $word"; done; }
lacks() { if code "$1" "$2" | grep -E -- "$3" >&2; then fail "$2 in $1 has that"; fi; }
cc() { "$TABLESMITH" cc --verify --target=aarch64-linux-gnu -O2 "$@"; }

cat > in.c <<'EOF'
#define ORDER __ATOMIC_SEQ_CST
#define BODY { \
  long wanted = 13; \
  long sum = __atomic_fetch_add(l, 3, ORDER) + __atomic_fetch_and(c, 0x3c, ORDER) + __atomic_fetch_or(s, 256, ORDER); \
  sum += __atomic_fetch_xor(i, 5, ORDER) + __atomic_exchange_n(c, 9, ORDER); \
  return sum + __atomic_compare_exchange_n(l, &wanted, 50, 0, ORDER, ORDER); \
}
__attribute__((noinline)) long usual(long *l, int *i, short *s, signed char *c) BODY
__attribute__((noinline, target("lse"))) long own(long *l, int *i, short *s, signed char *c) BODY
int main(void) {
  long l = 10; int i = 6; short s = -512; signed char c = -3;
  if (usual(&l, &i, &s, &c) != -438 || l != 50 || i != 3 || s != -256 || c != 9) return 1;
  return own(&l, &i, &s, &c) != -186 || l != 53 || i != 6 || s != -256 || c != 9;
}
EOF

single=(ldaddal ldclralb ldsetalh ldeoral swpalb casal)
cc -moutline-atomics -c in.c -o base.o
lacks base.o usual 'ldadd|swp|cas'
has base.o own "${single[@]}"
cc -march=armv8.1-a -c in.c -o later.o
cc -march=armv8.1-a -S in.c -o later.s
clang-22 --target=aarch64-linux-gnu -c later.s -o text.o
for object in later.o text.o; do
  has $object usual "${single[@]}"
  lacks $object usual 'ldaxr|stlxr'
done
for object in base.o later.o; do
  clang-22 --target=aarch64-linux-gnu -fuse-ld=lld -static $object -o program
  qemu-aarch64 program
done

printf '#include <arm_sve.h>\nsvint32_t f(svint32_t a) { return svadd_x(svptrue_b32(), a, a); }\n' > sve.c
if cc -march=armv8-a+sve -c sve.c -o sve.o 2> errors; then fail 'SVE is taken'; fi
grep -w SVE errors > /dev/null
