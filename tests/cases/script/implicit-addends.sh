#!/usr/bin/env bash
# A `REL` relocation has its addend in its bits, and one that they cannot hold is refused. The address of a function
# has its mark, and a call leaves that out. A list of registers reads back as it was written.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > main.ll <<'EOF'
target triple = "thumbv6m-none-eabi"
@array = global [4 x i32] [i32 1, i32 2, i32 40, i32 4]
@third = global ptr getelementptr (i32, ptr @array, i32 2)
@pointer = global ptr @get
define i32 @get() {
  %address = load ptr, ptr @third
  %value = load i32, ptr %address
  ret i32 %value
}
define i32 @main() {
  %callee = load ptr, ptr @pointer
  %value = call i32 %callee()
  %number = ptrtoint ptr %callee to i32
  %mark = and i32 %number, 1
  %marked = add i32 %value, %mark
  %again = call i32 @get()
  %sum = add i32 %marked, %again
  ret i32 %sum
}
EOF
printf '.globl _start\n.thumb_func\n_start: bl main\nmovs r7, #1\nsvc #0\n' | "$TABLESMITH" asm --target thumbv6m - -o start.o
"$TABLESMITH" compile --verify main.ll -o main.o
llvm-readelf-22 -S main.o > sections
grep -q '\.rel\.data[a-z.]*  *REL ' sections && ! grep -q RELA sections || fail "$(cat sections)"
llvm-readelf-22 -s main.o | grep '00000001 .* FUNC .* get$' > /dev/null || fail "the symbol of a function is even"
"$TABLESMITH" link start.o main.o -o ours
ld.lld-22 start.o main.o -o theirs
for program in ours theirs; do
  status=0
  qemu-arm $program || status=$?
  [ $status = 81 ] || fail "$program gives $status"
done

refuses() {
  if echo "$1" | "$TABLESMITH" asm --target thumbv6m - -o refused.o 2> errors; then fail "\`$1\` is accepted"; fi
  grep -q "$2" errors && grep -q '<stdin>:1:' errors || fail "$(cat errors)"
}
refuses 'beq elsewhere + 1000' 'cannot hold the addend'
refuses '.byte elsewhere + 1000' 'cannot hold the addend'
refuses 'push {r4, r8}' 'expected'
refuses 'pop {}' 'expected'

printf 'push {r4-r6, lr}\nldm r1, {r0-r1}\nldm r2!, {r0}\n' | "$TABLESMITH" asm --target thumbv6m - -o lists.o
"$TABLESMITH" disasm --no-show-raw-insn lists.o | grep '{' | cut -f2,3 | tr '\t' ' ' > found
printf 'push {r4, r5, r6, lr}\nldm r1, {r0, r1}\nldm r2!, {r0}\n' | diff - found

printf '.thumb_func\nlocal: bx lr\n.set alias, local\n.data\n.long alias\n' | "$TABLESMITH" asm --target thumbv6m - -o alias.o
llvm-readelf-22 -r alias.o | grep 'R_ARM_ABS32 *00000001 *alias' > /dev/null || fail "an alias of a function loses the mark"
