#!/usr/bin/env bash
# Common idioms become the instructions that they should, and compute what clang's code for them does.
# targets: x86_64
set -euo pipefail

cat > types.h <<'END'
typedef unsigned char u8;
typedef unsigned long u64;
typedef unsigned __int128 u128;
typedef unsigned _BitInt(256) u256;
typedef short words __attribute__((vector_size(8), aligned(1)));
typedef int dwords __attribute__((vector_size(16), aligned(1)));
typedef unsigned udwords __attribute__((vector_size(16), aligned(1)));
#define AT(type, index) (((type *)p)[index])
#define WIDE(index) __builtin_convertvector(AT(words, index), dwords)
END

# Each line has what the mnemonics of a function must match, what they must not, and its body.
count=0
while IFS='@' read -r wanted unwanted body; do
  count=$((count + 1))
  echo "u64 NAME(f$count)(u8 *p, u64 a, u64 b) { $body }" >> functions.c
  echo "u64 ours_f$count(u8 *, u64, u64), theirs_f$count(u8 *, u64, u64);" >> declared.h
  echo "{ours_f$count, theirs_f$count}," >> pairs.h
  echo "ours_f$count@$wanted@$unwanted" >> expected
done <<'END'
movl bswapl@shl@return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
movzwl rolw@shl@return p[4] << 8 | p[5];
^ movslq@movslq.*movslq@int old = AT(int, 0); AT(int, 0) = old ^ a; return old;
addq.* adcq@cmp|set@u64 sum = a + AT(u64, 0); b += sum < a; AT(u64, 0) = sum; return b;
addq( movq)* adcq( movq)* adcq( movq)* adcq@set@AT(u256, 0) += AT(u256, 1); return 0;
cmpq( movq)* sbbq setb@cmov@return AT(u128, 0) < AT(u128, 1);
cmpq.* cmov.* cmov@cmp.*cmp@int less = a < b; AT(u64, 0) = less ? b : 77; return less ? 5 : a;
subl.* cmov@test|cmp@int less = a - AT(int, 1); AT(int, 0) = less; return less < 0 ? a : b;
leaq leaq@imul@return a + b * 24;
sarq andq@cmov@return (long)a < 0 ? b : 0;
shr[lq] andl@shl|movzb@return AT(u128, (unsigned)a >> 7 & 3);
psrld@shr|psrld.*psrld@AT(udwords, 0) >>= (unsigned)a & 31; return 0;
pslld.*pslld.*pslld.*pslld@shll@AT(udwords, 0) <<= AT(udwords, 1) & 31; return 0;
END

# The products of a long sum are added as they are made.
{
  echo 'define i128 @sum(i64 %a, i64 %b, i64 %c, i64 %d) {'
  for name in a b c d; do echo "  %w$name = zext i64 %$name to i128"; done
  factors=(a b c d)
  for i in $(seq 0 23); do echo "  %p$i = mul i128 %w${factors[i % 4]}, %w${factors[i / 4 % 4]}"; done
  echo '  %s0 = add i128 %p0, 1'
  for i in $(seq 1 23); do echo "  %s$i = add i128 %s$((i - 1)), %p$i"; done
  printf '  ret i128 %%s23\n}\n'
  # The loop ends in a copy, since the old value is needed after it. That must not cost a jump in each turn.
  cat <<'END'
define i64 @scan(ptr %p) {
entry:
  br label %loop
loop:
  %old = phi i64 [0, %entry], [%new, %loop]
  %at = getelementptr i64, ptr %p, i64 %old
  %new = load i64, ptr %at
  %done = icmp eq i64 %new, 7
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %old
}
END
} > shapes.ll
echo 'sum@mulq.*adcq.*mulq@mulq( movq)* mulq( movq)* mulq' >> expected
echo 'scan@jmp.* jne@j(e|ne).* jmp' >> expected

clang-22 -O2 -include types.h '-DNAME(f)=ours_##f' -S -emit-llvm functions.c
clang-22 -O2 -include types.h '-DNAME(f)=theirs_##f' -c functions.c -o theirs.o
"$TABLESMITH" compile --verify --target x86_64 functions.ll -o functions.s
"$TABLESMITH" compile --verify --target x86_64 shapes.ll -o shapes.s
while IFS='@' read -r name wanted unwanted; do
  code=$(awk -v start="$name:" '$1 == start { on = 1 } on && /^\t[a-z]/ { printf " %s", $1 } /\.size/ { on = 0 }' ./*.s)
  if ! [[ $code =~ $wanted ]] || [[ $code =~ $unwanted ]]; then echo "$name has$code"; failed=1; fi
done < expected
[ -z "${failed-}" ]

cat > main.c <<'END'
#include <stdlib.h>
#include <string.h>
#include "types.h"
#include "declared.h"
static u64 (*const pairs[][2])(u8 *, u64, u64) = {
#include "pairs.h"
};
static u64 any(void) { return rand() % 3 ? (u64)rand() << 42 ^ (u64)rand() << 21 ^ rand() : (u64)(rand() % 3 - 1); }
int main(void) {
  for (unsigned turn = 0; turn < 20000; turn++) {
    unsigned which = turn % (sizeof pairs / sizeof *pairs);
    _Alignas(32) u64 ours[8], theirs[8];
    for (int i = 0; i < 8; i++) ours[i] = theirs[i] = any();
    u64 a = any(), b = any();
    if (pairs[which][0]((u8 *)ours, a, b) != pairs[which][1]((u8 *)theirs, a, b)) return 1;
    if (memcmp(ours, theirs, sizeof ours)) return 2;
  }
}
END
clang-22 main.c functions.s theirs.o -o main
./main
