#!/usr/bin/env bash
# Loops step pointers, neighbours pair up, vectors widen and interleave, and fields and signs take one instruction.
# Each function computes what clang's code for it does.
# targets: aarch64 riscv64
set -euo pipefail

cat > types.h <<'END'
typedef unsigned char u8;
typedef unsigned u32;
typedef unsigned long u64;
typedef u8 bytes __attribute__((vector_size(16), aligned(1)));
typedef u8 bytes32 __attribute__((vector_size(32), aligned(1)));
typedef short shorts __attribute__((vector_size(8), aligned(1)));
typedef int ints __attribute__((vector_size(16), aligned(1)));
#define AT(type, index) (((type *)p)[index])
#define WIDE(index) __builtin_convertvector(AT(shorts, index), ints)
#define PLAIN _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")
#define EVERY_OTHER(v, n) \
  __builtin_shufflevector(v, v, n, n + 2, n + 4, n + 6, n + 8, n + 10, n + 12, n + 14, n + 16, n + 18, n + 20, \
                          n + 22, n + 24, n + 26, n + 28, n + 30)
void keep(void *);
END

# Each line has a target, what the code of a function must match there, what it must not, and the function's body.
cat > table <<'END'
aarch64@str [^;]*\], #4; cmp [^;]*; b.ne @\[[^]]*lsl@PLAIN for (u64 i = 0; i < (a & 31); i++) AT(int, i + 40) = AT(int, i) * b; return 0;
riscv64@lw .*sw .*addi .*bne@mv [^;]*;[^;]*lw|lw .*slli@PLAIN for (u64 i = 0; i < (a & 31); i++) AT(int, i + 40) = AT(int, i) * b; return 0;
riscv64@lh .*lh .*mul@lh .*slli@long s = 0; PLAIN for (long i = a & 15; i >= 0; i--) s += AT(short, i * 3) * AT(short, 90 - i); return s;
aarch64@ldrb [^;]*#1\];.*strb [^;]*#1\];.* add @ldp@p[40] = b; u8 old; do { old = *++p; *p = a; a += 3; } while (old != (u8)b); return (u64)p & 63;
aarch64@ldp .*stp @ldr|str @u64 x = AT(u64, 2) * a; x ^= AT(u64, 3); AT(u64, 6) = x; AT(u64, 7) = x * b; return 0;
aarch64@ldpsw @ldr@return (long)AT(int, 4) * a + AT(int, 5);
aarch64@add .*ldr.*ldr.*ldr@mov |add .*add @return AT(u32, 9000) ^ AT(u32, 9010) ^ AT(u32, 9020);
aarch64@smlal @sshll|mla @AT(ints, 4) += WIDE(0) * WIDE(1); return 0;
aarch64@ld2 @tbl|uzp@bytes32 v = AT(bytes32, 0); AT(bytes, 4) = EVERY_OTHER(v, 0) - EVERY_OTHER(v, 1); return 0;
aarch64@st3 @tbl@_Pragma("clang loop vectorize_width(16) interleave(disable) unroll(disable)") for (int i = 0; i < 32; i++) p[64 + 3 * i] = p[i], p[65 + 3 * i] = ~p[i], p[66 + 3 * i] = p[i] + 1; return 0;
aarch64@ubfiz @and |lsl @return (a & 31) << 7;
aarch64@eor [^;]*ror @extr|; ror @return a ^ (b >> 13 | b << 51);
aarch64@cinc @cset@return AT(u64, 0) + (a < b);
aarch64@cneg @csel@return __builtin_labs((long)a | 1);
aarch64@bic [^;]*asr @csel@return (long)a > 0 ? a : 0;
aarch64@cmp [^;]*sxtw@; sxtw @if ((long)a < AT(int, 0) - AT(int, 1)) keep(p); return 0;
aarch64@ldrb [^;]*; sub [^;]*; cmp @uxtb@if (p[0] >= 48 && p[0] <= 157) keep(p); return 0;
aarch64@\[x19@sub x16@u64 fixed[80]; u8 grown[(a & 63) + 1]; keep(fixed); fixed[1] = b; keep(grown); return fixed[1];
riscv64@lwu @srli@u32 at = AT(u32, 0); AT(u32, 0) = at + 1; return a + at;
riscv64@srai [^;]*; and @bge|blt@return (long)a < 0 ? b * 3 : 0;
END

cat > main.c <<'END'
#include <stdlib.h>
#include <string.h>
#include "types.h"
#include "declared.h"
static u64 (*const pairs[][2])(u8 *, u64, u64) = {
#include "pairs.h"
};
void keep(void *byte) { *(u8 *)byte = 99; }
static u64 any(void) { return rand() % 3 ? (u64)rand() << 42 ^ (u64)rand() << 21 ^ rand() : (u64)(rand() % 3 - 1); }
int main(void) {
  static _Alignas(64) u64 ours[4600], theirs[4600];
  for (unsigned turn = 0; turn < 2000; turn++) {
    unsigned which = turn % (sizeof pairs / sizeof *pairs);
    for (int i = 0; i < 32; i++) ours[i] = theirs[i] = ours[4500 + i] = theirs[4500 + i] = any();
    u64 a = any(), b = any();
    if (pairs[which][0]((u8 *)ours, a, b) != pairs[which][1]((u8 *)theirs, a, b)) return 1;
    if (memcmp(ours, theirs, 256)) return 2;
  }
}
END

for target in aarch64 riscv64; do
  rm -f functions.c declared.h pairs.h expected
  count=0
  while IFS='@' read -r _ wanted unwanted body; do
    count=$((count + 1))
    echo "u64 NAME(f$count)(u8 *p, u64 a, u64 b) { $body }" >> functions.c
    echo "u64 ours_f$count(u8 *, u64, u64), theirs_f$count(u8 *, u64, u64);" >> declared.h
    echo "{ours_f$count, theirs_f$count}," >> pairs.h
    echo "ours_f$count@$wanted@$unwanted" >> expected
  done < <(grep "^$target@" table)
  clang=(clang-22 "--target=$target-linux-gnu" -fwrapv -fno-strict-aliasing -include types.h)
  "${clang[@]}" -O2 '-DNAME(f)=ours_##f' -S -emit-llvm functions.c
  "${clang[@]}" -O1 '-DNAME(f)=theirs_##f' -w -c functions.c -o theirs.o
  "$TABLESMITH" compile --verify --target $target functions.ll -o functions.s
  while IFS='@' read -r name wanted unwanted; do
    code=$(awk -v start="$name:" '$1 == start { on = 1 } on && /^\t[a-z]/ { $1 = $1; printf " %s;", $0 } /\.size/ { on = 0 }' functions.s)
    if ! [[ $code =~ $wanted ]] || [[ $code =~ $unwanted ]]; then echo "$name on $target has$code"; failed=1; fi
  done < expected
  clang-22 --target=$target-linux-gnu -fuse-ld=lld -static main.c functions.s theirs.o -o main
  qemu-$target ./main
done
[ -z "${failed-}" ]
