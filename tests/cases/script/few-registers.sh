#!/usr/bin/env bash
# With every register taken, a store to a far slot borrows one, and neither that nor a constant disturbs live flags or
# a carry. A frame is one `push` and one `pop`, which returns.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > main.c <<'EOF'
typedef unsigned long long wide;
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11)
#define READ(i) wide v##i = in[i] + in[11 - i];
#define MIX(i) sum = (sum < v##i ? sum + v##i : sum - 0x100000005) + (v##i > in[i]);
struct big { char bytes[2000]; };
void take(struct big big, int *result);
int NAME(small)(int value, int (*callee)(int)) { return callee(value) + value; }
wide NAME(crowded)(volatile wide *in, struct big *big) {
  int result;
  // Its outgoing arguments put every slot far from the stack pointer.
  take(*big, &result);
  EACH(READ)
  wide sum = result;
  EACH(MIX) EACH(MIX)
  return sum;
}
#ifdef MAIN
wide our_crowded(volatile wide *, struct big *);
int our_small(int, int (*)(int));
struct big big = {.bytes = {[0] = 1, [1999] = 2}};
volatile wide in[12];
void take(struct big big, int *result) { *result = big.bytes[0] + big.bytes[1999]; }
static int twice(int value) { return 2 * value; }
void *memcpy(void *to, const void *from, unsigned size) {
  while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
  return to;
}
int main(void) {
  wide seed = 1;
  for (int round = 0; round < 50; round++) {
    for (int i = 0; i < 12; i++) in[i] = seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
    if (our_crowded(in, &big) != their_crowded(in, &big)) return 1;
  }
  return our_small(5, twice) != 15;
}
#endif
EOF
clang() { clang-22 --target=thumbv6m-none-eabi -O2 -fomit-frame-pointer -fno-unwind-tables "$@"; }
clang -DMAIN '-DNAME(x)=their_##x' -c main.c -o theirs.o
clang '-DNAME(x)=our_##x' -S -emit-llvm main.c
"$TABLESMITH" compile --verify main.ll -o ours.o
printf '.globl _start\n.thumb_func\n_start: bl main\nmovs r7, #1\nsvc #0\n' | "$TABLESMITH" asm --target thumbv6m - -o start.o
"$TABLESMITH" link start.o ours.o theirs.o --defsym __aeabi_unwind_cpp_pr0=0 --defsym __aeabi_unwind_cpp_pr1=0 \
  --defsym __aeabi_memcpy=memcpy --defsym __aeabi_memcpy4=memcpy -o main
qemu-arm main

listing() { llvm-objdump-22 -d --no-show-raw-insn --disassemble-symbols="$1" ours.o | cut -s -f2,3 | tr '\t\n' ' ;'; }
[[ $(listing our_crowded) =~ push\ \{r[0-7]\}\;[^{]*str[^{]*\;pop\ \{r[0-7]\} ]] || fail "no register is borrowed"
[[ $(listing our_small) =~ push\ \{r[0-7],\ lr\}\;[^p]*pop\ \{r[0-7],\ pc\}\; ]] || fail "$(listing our_small)"

printf 'define void @f(ptr nest %%chain) {\nret void\n}\n' > nest.ll
if "$TABLESMITH" compile --target thumbv6m nest.ll -o nest.o 2> errors; then fail "a static chain has a register"; fi
grep -q 'no place for a `nest` argument' errors || fail "$(cat errors)"
