#!/usr/bin/env bash
# The shapes that scheduling gives: Hexagon's packets, OpenRISC's delay slots, and the stalls of both.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > in.ll <<'END'
declare void @sink(i32)

define void @new_store(i32 %a, ptr %p) nounwind {
  %x = add i32 %a, 5
  store i32 %x, ptr %p
  ret void
}

define i32 @new_jump(ptr %p, i32 %a) nounwind {
  %x = load i32, ptr %p
  %c = icmp eq i32 %x, 7
  br i1 %c, label %rare, label %usual, !prof !0
usual:
  ret i32 %a
rare:
  ret i32 77
}

define i32 @guarded(ptr %p, i32 %a) nounwind {
  %c = icmp eq ptr %p, null
  br i1 %c, label %rare, label %usual, !prof !0
usual:
  %x = load i32, ptr %p
  %y = mul i32 %x, %a
  ret i32 %y
rare:
  ret i32 77
}

define i32 @two_loads(ptr %p, ptr %q) nounwind {
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %z = add i32 %x, %y
  ret i32 %z
}

define i32 @two_volatile(ptr %p, ptr %q) nounwind {
  %x = load volatile i32, ptr %p
  %y = load volatile i32, ptr %q
  %z = add i32 %x, %y
  ret i32 %z
}

define i32 @store_then_load(ptr %p, ptr %q, i32 %a) nounwind {
  store i32 %a, ptr %p
  %y = load i32, ptr %q
  ret i32 %y
}

define i32 @extended(i32 %a, i32 %b) nounwind {
  %x = add i32 %a, 123456789
  %y = xor i32 %b, %a
  %z = sub i32 %x, %y
  ret i32 %z
}

define i32 @stall(ptr %p, i32 %a, i32 %b) nounwind {
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  %u = xor i32 %a, %b
  %v = shl i32 %u, 3
  %w = sub i32 %v, %b
  %z = or i32 %y, %w
  ret i32 %z
}

define void @framed(i32 %a) uwtable {
  call void @sink(i32 1)
  call void @sink(i32 %a)
  ret void
}

define i32 @loop(ptr %p) nounwind {
entry:
  br label %next
next:
  %at = phi ptr [ %p, %entry ], [ %on, %next ]
  %n = phi i32 [ 0, %entry ], [ %m, %next ]
  %m = add i32 %n, 3
  %on = load ptr, ptr %at
  %c = icmp ugt ptr %on, %p
  br i1 %c, label %next, label %done
done:
  ret i32 %n
}

define i32 @after(i32 %a, i32 %b) nounwind {
  %c = icmp eq i32 %a, 0
  br i1 %c, label %rare, label %usual, !prof !0
usual:
  %x = xor i32 %a, %b
  %y = sub i32 %x, %a
  ret i32 %y
rare:
  store i32 %b, ptr null
  ret i32 %b
}

define i32 @slack(ptr %p, i32 %a, i32 %b) nounwind {
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  %u = xor i32 %a, %b
  %v = sub i32 %u, %b
  %w = and i32 %v, %a
  %t = sub i32 %w, %u
  %z = or i32 %y, %t
  ret i32 %z
}

define i32 @fenced(ptr %p, ptr %q) nounwind {
  %x = load i32, ptr %p
  fence syncscope("singlethread") seq_cst
  %y = load i32, ptr %q
  %z = add i32 %x, %y
  ret i32 %z
}

define i32 @walk(ptr %p, i32 %a) nounwind {
entry:
  br label %next
next:
  %n = phi i32 [ %a, %entry ], [ %m, %next ]
  %x = xor i32 %n, 5
  %at = getelementptr i8, ptr %p, i32 %x
  %m = load i32, ptr %at
  %c = icmp ugt i32 %m, 9
  br i1 %c, label %next, label %done
done:
  ret i32 1
}

!0 = !{!"branch_weights", i32 1, i32 1000}
END

# A function has some text, with `;` between its lines and any register for `R`.
has() {
  local text
  text=$(sed -n "/^$1:/,/\.size/p" "$target.s" | tr '\n\t' '; ' | sed -E 's/ +/ /g; s/\b(r[0-9]+)\b/R/g; s/\.LBB[0-9_]+/L/g')
  [[ $text == *"$2"* ]] || fail "on $target, no '$2' in $text"
}

target=hexagon
"$TABLESMITH" compile --target $target --verify in.ll -o $target.s
has new_store '{; R = add(R,#5); memw(R+#0) = R.new; jumpr R; }'
has new_jump '{; R = memw(R+#0); if (cmp.eq(R.new,#7)) jump:nt L; }'
has guarded '{; p0 = cmp.eq(R,#0); if (p0.new) jump:nt L; if (!p0.new) R = memw(R+#0); }'
has extended '{; R = add(R,##123456789); R = xor(R,R); }'
has two_loads '{; R = memw(R+#0); R = memw(R+#0); }'
has two_volatile ':; R = memw(R+#0); R = memw(R+#0); {'
has fenced ':; R = memw(R+#0); R = memw(R+#0); {'
# qemu 7.2 would give the load a stale value.
has store_then_load ':; memw(R+#0) = R; {'
# An unwinder looks the rules up before the return address.
has framed '}; .cfi_offset 16, -16; .cfi_offset 17, -12; call sink; {; R = R; call sink; }'
# The sum waits for a bundle in which the load is done, as that costs none.
has slack '{; R = xor(R,R); R = memw(R+#0); }; R = sub(R,R); {; R = and(R,R); R = add(R,#1); }'
llvm-mc-22 -triple=hexagon -mcpu=hexagonv67 -filetype=obj $target.s -o theirs.o
"$TABLESMITH" compile --target $target --verify in.ll -o ours.o
for object in theirs.o ours.o; do
  llvm-objdump-22 -d $object > listing
  grep -qP 'r0 = r1; *\tjumpr r31' listing || fail "$object has no duplex"
  grep -q 'p0 = cmp.eq(r0,#0x0); if (p0.new) jump' listing || fail "$object has no compound"
done

target=or1k
"$TABLESMITH" compile --target $target --verify in.ll -o $target.s
has new_store 'l.jr R; l.sw 0(R), R;'
has after 'l.bf L; l.xor R, R, R;'
has walk 'l.xori R, R, 5;L:; l.add R, R, R; l.lwz R, 0(R); l.sfgtui R, 9; l.bf L; l.xori R, R, 5;'
# The load may trap on the way that is taken.
has guarded 'l.bf L; l.nop; l.lwz'
has framed 'l.jal sink; l.ori R, R, 1;'
has framed 'l.jr R; l.addi R, R, 8; .cfi_def_cfa 1, 0;'
has stall 'l.lwz R, 0(R); l.xor R, R, R; l.addi R, R, 1;'

"$TABLESMITH" compile --target $target --print-after schedule in.ll -o ours.o > listing 2>&1
grep -A1 '^    bundle 2$' listing | grep '^        JR r9$' > /dev/null || fail "--print-after shows no bundle"

# A branch whose packet is full, and that does not reach after all, goes by way of a jump.
cat > far.c <<'END'
__attribute__((noinline)) int far(int c, long long a, long long b) {
  c += 123456;
  if (__builtin_expect(a > b, 1)) {
    __asm__ volatile(".rept 17000\nnop\n.endr" : "+r"(c));
    return c + 1;
  }
  __asm__ volatile("" : "+r"(c));
  return c * 2;
}
int main(void) { return far(4, 2, 1) != 123461 || far(4, 1, 2) != 246920; }
END
target=hexagon
"$TABLESMITH" cc --target $target --standalone -O2 -S far.c -o $target.s
has far 'jump L;L:; jump L;L:; {;'
"$TABLESMITH" cc --target $target --standalone $target.s -o far
qemu-hexagon far || fail "a far branch goes astray"
