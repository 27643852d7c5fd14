#!/usr/bin/env bash
# Each function gets the instructions of its own extensions and no others, and an object says which it has.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }
code() { llvm-objdump-22 -d --no-show-raw-insn --mattr=+m,+a,+d,+c,+zba,+zbb,+zbs -r --disassemble-symbols="$2" "$1"; }
has() { for word in "${@:3}"; do code "$1" "$2" | grep -wF -- "$word" > /dev/null || fail "$2 in $1 lacks $word"; done; }
lacks() { if code "$1" "$2" | grep -wE -- "$3" >&2; then fail "$2 in $1 has that"; fi; }
says() { llvm-readobj-22 -h -A "$1" | grep -F -- "$2" > /dev/null || fail "$1 does not say $2"; }
cc() { "$TABLESMITH" cc --verify --target=riscv64-linux-gnu -O2 -w "$@"; }

cat > in.c <<'EOF'
typedef unsigned long word;
#define BITS(x) (__builtin_clzl(x | 1) + __builtin_popcountl(x) + __builtin_bswap64(x) + (x >> 7 | x << 57))
word bits(word x) { return BITS(x); }
__attribute__((target("arch=+zbb"))) word own(word x) { return BITS(x); }
long indexed(long *p, unsigned i, long j) { return p[i] + p[j]; }
long extended(long x) { return (signed char)x + (unsigned short)(x >> 3); }
long single(long x, long n) { return (x | 1L << n) ^ 1L << 40; }
long divided(long a, long b, int c, int d) { return a * b / c + c % d; }
int added(int *p) { return __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST); }
long called(long (*f)(void)) { return f() + 1; }
EOF

cc -c in.c -o base.o
lacks base.o bits 'clz|cpop|rev8|rori'
has base.o own clz cpop rev8 rori
has base.o divided mul div remw
has base.o added amoadd.w.aqrl

# Text gives the same instructions, through either assembler.
all=-march=rv64gc_zba_zbb_zbs
cc $all -c in.c -o all.o
cc $all -S in.c -o all.s
clang-22 --target=riscv64-linux-gnu -c all.s -o theirs.o
"$TABLESMITH" asm --target riscv64 all.s -o ours.o
for object in all.o theirs.o ours.o; do
  has $object bits clz cpop rev8 rori
  has $object indexed sh3add sh3add.uw
  has $object extended sext.b zext.h
  has $object single bset binvi
done
says all.o _zba1p0_zbb1p0_zbs1p0

sed -i /arch=/d in.c
cc -march=rv64i -mabi=lp64 -c in.c -o least.o
echo 'asm("add a0, a0, a1");' >> in.c
cc -march=rv64i -mabi=lp64 -c in.c -o assembled.o
echo 'add a0, a0, a1' | cc -march=rv64i -mabi=lp64 -x assembler -c - -o by-hand.o
for object in least.o assembled.o; do
  has $object divided __muldi3 __divdi3
  lacks $object divided 'mul|div|remw|__modsi3'
  lacks $object added 'amoadd.w.aqrl|lr.w.aqrl'
done
for object in least.o assembled.o by-hand.o; do
  says $object 'Flags [ (0x0)'
  llvm-readobj-22 -A $object | grep -x ' *Value: rv64i2p1' > /dev/null || fail "$object names extensions"
  if llvm-objdump-22 -d --mattr=+c $object | grep -E '^ +[0-9a-f]+: [0-9a-f]{4} ' >&2; then fail "$object is compressed"; fi
done

refuses() {
  if "$TABLESMITH" compile --target riscv64 - -o refused.o <<< "$2" 2> errors; then fail "this is taken: $2"; fi
  grep -F -- "$1" errors > /dev/null && grep -E ':[0-9]+:[0-9]+' errors > /dev/null || fail "$(cat errors)"
}
refuses '`zbb`' 'define i64 @f(i64 %a) { %r = call i64 @llvm.riscv.orc.b.i64(i64 %a) ret i64 %r }'
refuses 'vector extension' 'define i64 @f(i64 %a) { %r = call i64 @llvm.riscv.vsetvli.i64(i64 %a, i64 0, i64 0) ret i64 %r }'

echo 'define i64 @f(i64 %a) { %r = call i64 @llvm.ctpop.i64(i64 %a) ret i64 %r }' > plain.ll
"$TABLESMITH" compile --target riscv64 --features +zbb plain.ll -o option.o
has option.o f cpop
"$TABLESMITH" explain call --target riscv64 --features -d 'void (double)' 2> errors && fail 'a double has a place'
echo 'define i64 @g(i64 %a, i64 %b) { %s = shl i64 %a, 2 %r = add i64 %s, %b ret i64 %r }' >> plain.ll
line=$("$TABLESMITH" explain select --target riscv64 --features +zba plain.ll g | grep -oE 'bits\.td:[0-9]+' | sed -n 1p)
"$TABLESMITH" explain select --target riscv64 --why "$line" plain.ll g | grep -F 'lacks the feature `zba`' > /dev/null
