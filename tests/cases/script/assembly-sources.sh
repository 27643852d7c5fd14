#!/usr/bin/env bash
# `cc` gives `.s` and `.S` files to Tablesmith's assembler, with the options that are meant for one.
set -euo pipefail

cc() { "$TABLESMITH" cc --target riscv64 "$@"; }
refuses() {
  local text=$1 status=0
  shift
  cc "$@" 2> errors || status=$?
  [ $status = 1 ] && grep -qF -- "$text" errors || { echo "$*: exit $status: $(cat errors)" >&2; exit 1; }
}
exits_with() {
  local status=0
  clang-22 --target=riscv64-linux-gnu -fuse-ld=lld -static "$2" -o program
  qemu-riscv64 program || status=$?
  [ $status = "$1" ] || { echo "$2 exits with $status" >&2; exit 1; }
}

mkdir inc
echo '.set INCLUDED, 30' > inc/numbers.s
printf '.include "numbers.s"\n.globl main\nmain: li a0, INCLUDED + DEFINED + GIVEN\nret\n' > main.S
cc -c main.S -DDEFINED=10 -Iinc -Wa,--defsym,GIVEN=2
exits_with 42 main.o

# For the baseline, the object is the one that `asm` makes.
cc -E main.S -DDEFINED=1 -o plain.s
cc -c plain.s -march=rv64gc -Xassembler -Iinc -Wa,--defsym,GIVEN=3 -Wa,--noexecstack -g
"$TABLESMITH" asm --target riscv64 plain.s -I inc --defsym GIVEN=3 -o expected.o
cmp plain.o expected.o
cc -c -x assembler-with-cpp - -DDEFINED=1 -DGIVEN=4 -Iinc -o piped.o < main.S
exits_with 35 piped.o

# Inline assembly finds the same folders, and its text can be kept.
printf 'asm(".include \\"numbers.s\\"");\nint main(void) { int x; asm("li %%0, INCLUDED" : "=r"(x)); return x; }\n' > inline.c
cc -c inline.c -Iinc
exits_with 30 inline.o
echo 'int main(void) { int x; asm("li %0, 7" : "=r"(x)); return x; }' > kept.c
for flags in -save-temps "-save-temps -Wa,--noexecstack" -fno-integrated-as; do
  rm -f kept.o
  cc -c kept.c $flags
  exits_with 7 kept.o
done
grep -q 'li.*, 7' kept.s

printf '#define NOTHING\n\nnop\nfrobnicate a0\n' > wrong.S
refuses 'wrong.S:4:1' -c wrong.S
[ ! -e wrong.o ]
printf 'void f(void) {\n  asm("nop\\n frobnicate a0");\n}\n' > wrong.c
refuses 'wrong.c:2:3' -c wrong.c
grep -q 'frobnicate a0' errors
printf '.warning "mind this"\n' > warns.s
cc -c warns.s 2>&1 | grep 'mind this' > /dev/null
[ -z "$(cc -c warns.s -Wa,-W 2>&1)" ]
refuses 'mind this' -c warns.s -Wa,--fatal-warnings
refuses 'another processor or ABI' -c warns.s -mabi=lp64f
refuses '`-Wa,--gsframe,--allow-experimental-sframe`' -c warns.s --target x86_64 -Wa,--gsframe,--allow-experimental-sframe
