; `va_arg` finds what clang's callers pass, in registers, on the stack and across both.
; targets: riscv64

define void @fetch(ptr %out, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  br label %again
again:
  %row = phi ptr [ %out, %0 ], [ %next, %again ]
  %narrow = va_arg ptr %list, i32
  %aligned = va_arg ptr %list, i128
  %number = va_arg ptr %list, double
  %indirect = va_arg ptr %list, i256
  %more = va_arg ptr %list, i32
  %sum = sext i32 %narrow to i128
  %top = lshr i256 %indirect, 128
  %high = trunc i256 %top to i128
  %whole = fptosi double %number to i32
  %wide = sext i32 %whole to i128
  %first = add i128 %sum, %aligned
  %second = add i128 %first, %high
  %third = add i128 %second, %wide
  store i128 %third, ptr %row
  %next = getelementptr i128, ptr %row, i32 1
  %goes_on = icmp ne i32 %more, 0
  br i1 %goes_on, label %again, label %done
done:
  ret void
}

declare void @llvm.va_start.p0(ptr)
