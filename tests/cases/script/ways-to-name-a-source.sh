#!/usr/bin/env bash
# However a source reaches `cc`, Tablesmith makes its code, and the same bytes. Bitcode never reaches the linker.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }
cc() { "$TABLESMITH" cc -O2 "$@"; }
same() { cmp plain.o "$1"; rm "$1"; }
refuses() {
  local text=$1 status=0
  shift
  cc "$@" 2> errors || status=$?
  [ $status = 1 ] && grep -qF -- "$text" errors || fail "$*: exit $status: $(cat errors)"
}

echo 'long mix(long a, long b) { return a * FACTOR + (b >> 3); }' > in.c
echo 'long mix(long, long); int main(void) { return mix(1, 8) != 38; }' > main.c
cc -DFACTOR=37 -c in.c -o plain.o

printf '\357\273\277"-DFACTOR=(30 + 7)"\r\n@inner\r\n' > outer
printf -- "-c 'in.c' --verify -o with\\\\ space.o" > inner
cc @outer && same 'with space.o'
echo @loop > loop
refuses 'includes itself' @loop
for count in $(seq 4000); do echo "-DUNUSED_MACRO_$count=$count"; done > long
cc @long -DFACTOR=37 -c in.c && same in.o

cc -DFACTOR=37 -E in.c -o in.i
cc -c in.i && same in.o
cp in.i text
cc -c -x cpp-output text && same text.o
cc -DFACTOR=37 -S -emit-llvm in.c
cc -c in.ll && same in.o
cc -c -x ir - -o piped.o < in.ll && same piped.o
cc -DFACTOR=37 -c -- main.c in.c && same in.o
for flag in -flto -flto=thin -fno-integrated-as -save-temps; do
  cc -DFACTOR=37 $flag -c in.c && same in.o
done
[ -s in.s ] && [ -s in.bc ] || fail "-save-temps keeps: $(ls)"

cc -DFACTOR=37 -flto -x c - -x none main.c -o program < in.c
./program
clang-22 -DFACTOR=37 -flto -c in.c -o lto.o
llvm-ar-22 rc libwhole.a plain.o lto.o
llvm-ar-22 rcT libthin.a plain.o lto.o
refuses lto.o -flto main.o lto.o
refuses libwhole.a main.c -L. -lwhole
refuses libthin.a main.o libthin.a

# A source that fails stops the link, but not the other sources.
rm -f main.o a.out
refuses FACTOR -c in.c main.c
[ -s main.o ]
refuses FACTOR in.c main.c
[ ! -e a.out ]
