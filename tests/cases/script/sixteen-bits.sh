#!/usr/bin/env bash
# On msp430, wide arithmetic is one carry chain, both operands may be in memory, an access steps its pointer, and a
# shift repeats one by a single bit. A handler saves what it uses, has a vector, and gives back the flags.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > in.ll <<'EOF'
@a = global i16 0
@b = global i16 0
define i64 @sum(i64 %x) { %r = add i64 %x, 305419896  ret i64 %r }
define i32 @difference(i32 %x, i32 %y) { %r = sub i32 %x, %y  ret i32 %r }
define i16 @less(i32 %x, i32 %y) { %c = icmp ult i32 %x, %y  %r = select i1 %c, i16 5, i16 7  ret i16 %r }
define i32 @quarter(i32 %x) { %r = ashr i32 %x, 2  ret i32 %r }
define i16 @product(i16 %x, i16 %y) { %r = mul i16 %x, %y  ret i16 %r }
define void @accumulate() {
  %x = load i16, ptr @a
  %y = load i16, ptr @b
  %r = add i16 %x, %y
  store i16 %r, ptr @a
  ret void
}
define ptr @skip(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [%start, %entry], [%next, %loop]
  %byte = load i8, ptr %p
  %next = getelementptr i8, ptr %p, i16 1
  store volatile i8 %byte, ptr @a
  %ends = icmp eq i8 %byte, 0
  br i1 %ends, label %done, label %loop
done:
  ret ptr %next
}
define msp430_intrcc void @handler() "interrupt"="9" {
  %x = load volatile i16, ptr @b
  %r = mul i16 %x, %x
  store volatile i16 %r, ptr @a
  ret void
}
EOF
"$TABLESMITH" compile --target msp430 --verify in.ll -o in.o
listing() { "$TABLESMITH" disasm --no-show-raw-insn in.o | sed -n "/<$1>:/,/^\$/p" | grep -E '^ +[0-9a-f]+:' | cut -f2-; }
starts() {
  found=$(listing "$1" | cut -f1 | xargs)
  [[ $found == "$2"* ]] || fail "$1 is: $found"
}
starts sum 'add addc adc adc ret'
starts difference 'sub subc ret'
starts less 'cmp subc'
starts quarter 'rra rrc rra rrc ret'
starts accumulate 'add ret'
listing skip | grep '@r[0-9]*+' > /dev/null || fail "the load does not step: $(listing skip)"
llvm-readelf-22 -r in.o | grep __mspabi_mpyi > /dev/null || fail "no helper multiplies"
llvm-readelf-22 -r in.o | grep -A2 'rela__interrupt_vector_9' | grep handler > /dev/null || fail "the handler has no vector"

# The handler is entered as the processor would, and the helper that it calls destroys all that it may.
cat > start.s <<'EOF'
        .globl  _start, __mspabi_mpyi
_start: mov     #6, &b
        .irp    n, 11, 12, 13, 14, 15
        mov     #\n, r\n
        .endr
        push    #back
        push    #1
        br      #handler
back:   adc     r12
        .irp    n, 11, 13, 14, 15
        add     r\n, r12
        .endr
        add     &a, r12
        mov     #93, r11
        mov     r11, &0x01f0
__mspabi_mpyi:
        .irp    n, 11, 13, 14, 15
        clr     r\n
        .endr
        add     #30, r12
        ret
EOF
"$TABLESMITH" asm --target msp430 start.s -o start.o
"$TABLESMITH" link start.o in.o -o program
status=0
"$TABLESMITH" sim program || status=$?
[ $status = 102 ] || fail "the handler leaves $status"

# A link is held against the carry, and stands only where a chain can have it.
refused() {
  printf 'include "msp430/target.td"\n%s\n' "$1" > target.td
  if "$TABLESMITH" check target.td 2> errors; then fail "$1 is accepted"; fi
  grep -q "$2" errors || fail "$(cat errors)"
}
refused 'def : Pat<(add_first $a, 0), (SUB_Wri $a, 0)>;' 'carry'
refused 'def : Pat<(xor (add_first $a, $b), -1), (XOR_Wri (ADD_Wrr $a, $b), -1)>;' 'is a link of a chain'
