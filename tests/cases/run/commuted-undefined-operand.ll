; The checker of allocations accepts swapped operands, one of which is undefined on the way into a loop.

define i64 @mask(ptr %p) {
entry:
  br label %loop
loop:
  %old = phi i64 [ undef, %entry ], [ %new, %loop ]
  %low = and i64 %old, 281474976710655
  store volatile i64 %low, ptr %p
  store volatile i64 %old, ptr %p
  store volatile i64 7, ptr %p
  %new = load volatile i64, ptr %p
  %again = icmp eq i64 %new, 0
  br i1 %again, label %loop, label %done
done:
  ret i64 %new
}
