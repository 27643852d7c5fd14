#!/usr/bin/env bash
# A rare loop takes the registers of values that only pass through it, arguments stay where they arrive, a sum of wide
# products stays out of memory, and the slot that is named most is near the stack pointer. All of them compute what
# clang's code does.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > main.c <<'EOF'
typedef unsigned long word;
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13)
#define READ(i) word v##i = in[i];
#define WRITE(i) in[i] = v##i; in[13 - i] = v##i; in[0] = v##i;
word NAME(passing)(volatile word *in) {
  word sum = 0;
  EACH(READ)
  if (__builtin_expect(in[14] == 1, 0)) {
    word factor = in[15], mask = in[16], count = in[17];
    do sum = (sum * factor ^ mask) + count; while (--count);
  }
  EACH(WRITE)
  return sum;
}
word NAME(arguments)(word *list, word key, word other) {
  while (list[0] * 3 + list[1] != key) list += list[2] ^ list[3];
  return list[4] + other;
}
word NAME(products)(volatile word *in) {
  unsigned __int128 sum = 0;
  EACH(READ)
#define ADD(i) sum = (sum >> 52) + (unsigned __int128)v##i * v0 + (unsigned __int128)v##i * v13;
  EACH(ADD)
  return sum >> 60;
}
word NAME(popular)(word seed) {
#define LOCAL(i) volatile word a##i = i, b##i = i;
  EACH(LOCAL)
  volatile word often = seed;
#define BUMP(i) often = often * 77 + a##i + b##i;
  EACH(BUMP)
  return often;
}
#ifdef MAIN
word our_passing(volatile word *), our_arguments(word *, word, word), our_products(volatile word *), our_popular(word);
int main(void) {
  word list[] = {1, 2, 4, 1, 9, 2, 1, 0, 0, 5}, in[18];
  for (int i = 0; i < 18; i++) in[i] = i < 14 ? ~0ul / (i + 1) : i - 13;
  return our_products(in) != their_products(in) || our_passing(in) != their_passing(in) ||
         our_arguments(list, 7, 3) != their_arguments(list, 7, 3) || our_popular(5) != their_popular(5);
}
#endif
EOF
clang-22 --target=x86_64-linux-gnu -O2 -fno-unroll-loops '-DNAME(name)=our_##name' -S -emit-llvm main.c -o ours.ll
"$TABLESMITH" compile --verify ours.ll -o ours.s
clang-22 --target=x86_64-linux-gnu -O1 -DMAIN '-DNAME(name)=their_##name' main.c ours.s -o main
./main

body() { sed -n "/^our_$1:/,/\.size/p" ours.s; }
around_product=$(body passing | grep -B1 -A3 imul)
[[ $around_product != *rsp* ]] || fail "the loop uses the stack: $around_product"
! body arguments | grep -E 'movq\s+%r(di|si), *%r' || fail "an argument is moved"
# With each product made before the first sum, the stack is named 26 times.
[ "$(body products | grep -c rsp)" -le 16 ] || fail "the products wait in memory"
! body popular | grep -E 'imul.*[0-9]{3}\(%rsp\)|movq.*%r.*[0-9]{3}\(%rsp\)' || fail "the popular slot is far"
