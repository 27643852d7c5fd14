#!/usr/bin/env bash
# Each of Hexagon's instructions with an `ActsAs` does under `sim`, at both speeds, what it does under qemu: for both
# senses and both answers of its guard, and with that guard old and new.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

# A packet, on known registers and memory. What it leaves of those goes to the output.
try() {
  cat <<END
  r0 = ##0x1234; r1 = ##0x5678; r2 = ##0x89abcdef; r3 = #$1; r4 = #1
  r7:6 = combine(r2,r2); memd(r16+#0) = r7:6; r7:6 = combine(##-0x3e5d7c9b,#-77); memd(r16+#8) = r7:6
  p0 = cmp.eq(r3,#1); p1 = cmp.eq(r3,#0)
  { $2 }
  r0 = add(r0,#256)
1:
  memd(r17+#0) = r1:0; r7:6 = memd(r16+#0); memd(r17+#8) = r7:6; r7:6 = memd(r16+#8); memd(r17+#16) = r7:6
  r17 = add(r17,#24)
END
}

guarded() {
  for answer in 0 1; do for sense in '' '!'; do
    try $answer "if (${sense}p0) $1"
    # The new value of p1 is the opposite of the old.
    try $answer "p1 = cmp.eq(r3,#1); if (${sense}p1.new) $1"
  done; done
}

{
  echo '.globl _start'
  echo '_start: r16 = ##cells; r17 = ##output'
  for value in 'add(r2,#-5)' 'add(r2,#0)' '#-700' 'add(r1,r2)' 'sub(r1,r2)' 'and(r1,r2)' 'or(r1,r2)' 'xor(r1,r2)' \
      'aslh(r2)' 'asrh(r2)' 'zxtb(r2)' 'sxtb(r2)' 'zxth(r2)' 'sxth(r2)'; do
    guarded "r0 = $value"
  done
  guarded 'r1:0 = combine(r2,r4)'
  guarded 'jump:nt 1f'
  for address in 'r16+#8' 'r16+r4<<#3'; do
    for load in memb memub memh memuh memw; do guarded "r0 = $load($address)"; done
    guarded "r1:0 = memd($address)"
    guarded "memd($address) = r1:0"
    for store in memb memh memw; do
      guarded "$store($address) = r2"
      guarded "$store($address) = r1.new; r1 = add(r2,#3)"
      try 0 "$store($address) = r1.new; r1 = add(r2,#3)"
    done
  done
  for store in memb memh memw; do guarded "$store(r16+#4) = #-9"; done
  for test in 'cmp.eq(r1.new,r4)' 'cmp.gt(r1.new,r4)' 'cmp.gtu(r1.new,r4)' 'cmp.gt(r4,r1.new)' 'cmp.gtu(r4,r1.new)' \
      'cmp.eq(r1.new,#1)' 'cmp.gt(r1.new,#1)' 'cmp.gtu(r1.new,#1)' 'tstbit(r1.new,#0)' 'cmp.eq(r1.new,#-1)' \
      'cmp.gt(r1.new,#-1)'; do
    for value in -1 0 1 2; do for sense in '' '!'; do
      try $value "r1 = r3; if ($sense$test) jump:nt 1f"
    done; done
  done
  # Of two jumps that are taken the first counts, and of two stores the second.
  for answer in 0 1; do try $answer 'if (p0) jump:nt 1f; jump .+8'; done
  try 0 'memw(r16+#0) = r1; memh(r16+#0) = r0'
  try 0 'r1:0 = combine(#-3,#4)'
  echo 'r0 = #1; r1 = ##output; r2 = sub(r17,r1); r6 = #64; trap0(#1)'
  echo 'r0 = #0; r6 = #93; trap0(#1)'
  echo '.bss; .p2align 3; cells: .space 16; output: .space 32768'
} > packets.s

"$TABLESMITH" asm --target hexagon packets.s -o packets.o
"$TABLESMITH" link packets.o -o packets
qemu-hexagon packets > expected
[ "$(stat -c %s expected)" -gt 10000 ] || fail "qemu has not run them all"
for speed in '' --evaluate; do
  "$TABLESMITH" sim $speed packets > found
  cmp expected found || fail "sim $speed differs from qemu"
done
