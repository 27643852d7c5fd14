#!/usr/bin/env bash
# A delay slot runs after the branch has read its inputs and written its link, whichever way it goes, under `sim` at
# both speeds as under qemu. The assembler leaves slots to the author, even where it must lengthen a branch.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > slots.s <<'EOF'
        .globl _start
_start: l.movhi r3, 0
        l.ori   r20, r0, 1000     # Often enough for the simulator to compile it.
again:  l.sfeq  r0, r0
        l.bf    1f
        l.sfne  r0, r0            # Too late to stop the branch.
        l.trap  0
1:      l.bf    1b
        l.addi  r3, r3, 1         # It runs though the branch is not taken.
        l.jal   leaf
        l.ori   r4, r9, 0         # It sees the new link.
back:   l.sh    -4(r1), r4
        l.lbz   r5, -3(r1)
        l.addi  r20, r20, -1
        l.sfne  r20, r0
        l.bf    again
        l.add   r3, r3, r5
        l.movhi r4, ha(back)
        l.addi  r4, r4, lo(back)
        l.andi  r4, r4, 255
        l.muli  r4, r4, 1000
        l.sub   r3, r3, r4
        l.addi  r3, r3, -958
        l.ori   r11, r0, 93
        l.sys   1
leaf:   l.jr    r9
        l.movhi r9, 0             # Too late to change where it goes.
EOF
"$TABLESMITH" asm --target or1k slots.s -o slots.o
"$TABLESMITH" link slots.o -o slots
ends_well() {
  local status=0
  "$@" slots || status=$?
  [ $status = 42 ] || fail "$* gives $status"
}
ends_well qemu-or1k
ends_well "$TABLESMITH" sim
ends_well "$TABLESMITH" sim --evaluate
"$TABLESMITH" sim --trace slots 2> trace || true
grep -q 'l.jal .*; l.ori r4, r9, 0 ' trace || fail "the trace does not show a branch with its slot"

printf '.globl _start\n_start: l.j _start\nl.j _start\n' | "$TABLESMITH" asm --target or1k - -o twice.o
"$TABLESMITH" link twice.o -o twice
if "$TABLESMITH" sim twice 2> errors; then fail "a branch in a slot ran"; fi
grep -q 'a delay slot has a branch' errors || fail "$(cat errors)"

# The same processor with further branches, which reach 32 bytes.
cat > target.td <<'EOF'
include "or1k/target.td"
class Short<bits<6> opcode, string inverse>
    : Named<(outs), (ins Label<SImm<4, 2>>:$target), "\t$target", JumpFormat<opcode>> {
  let DelaySlots = 1;
  let Inverse = inverse;
}
def SHORT_BF : Short<0x0a, "SHORT_BNF">;
def SHORT_BNF : Short<0x0b, "SHORT_BF">;
EOF
printf 'l.short_bf 1f\nl.addi r3, r3, 1\n.zero 64\n1:\n' | "$TABLESMITH" asm --description target.td - -o far.o
"$TABLESMITH" disasm --description target.td --no-show-raw-insn far.o | awk '/:.*l\./ { print $2, $3 }' > found
printf 'l.short_bnf 0xc\nl.nop \nl.j 0x50\nl.addi r3,\n' | diff - found
