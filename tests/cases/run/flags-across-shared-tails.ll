; Two blocks end with the same conditional move. Sharing it must not part it from its comparison.
define i32 @pick(i32 %way, i32 %a, i32 %b, i32 %other) noinline optsize {
  %first = icmp eq i32 %way, 0
  br i1 %first, label %below, label %above
below:
  %is_below = icmp slt i32 %a, %b
  %zero = select i1 %is_below, i32 0, i32 %other
  br label %done
above:
  %is_above = icmp slt i32 %b, %a
  %five = select i1 %is_above, i32 5, i32 %other
  br label %done
done:
  %picked = phi i32 [ %zero, %below ], [ %five, %above ]
  %square = mul i32 %picked, %picked
  ret i32 %square
}

define i32 @main() {
  %square = call i32 @pick(i32 0, i32 1, i32 2, i32 7)
  ret i32 %square
}
