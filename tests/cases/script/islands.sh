#!/usr/bin/env bash
# Constants lie in islands within the reach of their loads, under mapping symbols, and loads of one value share an
# entry. A jump that does not reach is a call, so even a leaf saves its link. Text gives the bytes of the object.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

expected=1
for _ in 1 2 3; do for ((i = 0; i < 500; i++)); do ((expected = (expected * 2 ^ (0x12345679 + i * 0x10203)) + 1 & 0xffffffff)); done; done
{
  echo 'volatile unsigned x = 1, y;'
  echo '__attribute__((noinline)) void leaf(int count) { do {'
  for ((i = 0; i < 500; i++)); do echo "x = (x * 2 ^ $((0x12345679 + i * 0x10203))) + 1;"; done
  echo '} while (--count); }'
  echo '__attribute__((noinline)) void other(unsigned value) { y = value; }'
  echo '__attribute__((noinline)) void shares(void) { other(0x76543211); if (y) other(y); other(0x76543211); }'
  echo "int main(void) { leaf(3 + y); shares(); return x != ${expected}u; }"
} > main.c
clang-22 --target=thumbv6m-none-eabi -Os -fomit-frame-pointer -S -emit-llvm main.c
printf '.globl _start\n.thumb_func\n_start: bl main\nmovs r7, #1\nsvc #0\n' | "$TABLESMITH" asm --target thumbv6m - -o start.o
"$TABLESMITH" compile --verify main.ll -o main.o
"$TABLESMITH" compile main.ll -o main.s
"$TABLESMITH" link start.o main.o -o main
qemu-arm main
"$TABLESMITH" sim main

llvm-objdump-22 -d --no-show-raw-insn main.o | sed -n '1,/<other>:/p' > leaf
grep -q 'push.*lr}' leaf && grep -q 'bl.*<leaf+' leaf || fail "the loop does not jump by a call"
! grep -q unknown leaf || fail "an island is taken for code"
islands=$(llvm-readelf-22 -s main.o | grep -c ' \$d')
((islands >= 7 && islands <= 14)) || fail "there are $islands islands"
[ "$(llvm-objdump-22 -d main.o | grep -c '\.word.*0x76543211')" = 1 ] || fail "loads of one value do not share it"

llvm-mc-22 -triple thumbv6m-none-eabi -filetype=obj main.s -o text.o
for name in main text; do ld.lld-22 start.o $name.o -o $name.elf && llvm-objcopy-22 -O binary -j .text $name.elf; done
# An assembler pads with another no-op.
diff <(od -An -v -tx2 main.elf) <(od -An -v -tx2 text.elf | sed 's/46c0/bf00/g')
