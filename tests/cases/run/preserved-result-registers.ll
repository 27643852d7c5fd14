; No convention preserves the register of a result, nor the one that gives back the address of a result in memory.
; targets: x86_64 aarch64
@numbers = global [12 x i64] [i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12]

define preserve_allcc void @fills(ptr sret([4 x i64]) %result) noinline {
  store volatile i64 7, ptr %result
  ret void
}

define preserve_allcc [12 x i64] @gives_many() noinline {
  ret [12 x i64] zeroinitializer
}

define preserve_allcc i64 @gives_one() noinline {
  ret i64 1000
}

; It may not jump, since its caller expects the register of that result back.
define preserve_allcc void @gives_none() noinline {
  %ignored = tail call preserve_allcc i64 @gives_one()
  ret void
}

define i32 @main() {
  %result = alloca [4 x i64]
  %n0 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 0)
  %n1 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 1)
  %n2 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 2)
  %n3 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 3)
  %n4 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 4)
  %n5 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 5)
  %n6 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 6)
  %n7 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 7)
  %n8 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 8)
  %n9 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 9)
  %n10 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 10)
  %n11 = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 11)
  call preserve_allcc void @fills(ptr sret([4 x i64]) %result)
  %many = call preserve_allcc [12 x i64] @gives_many()
  call preserve_allcc void @gives_none()
  %s1 = add i64 %n0, %n1
  %s2 = add i64 %s1, %n2
  %s3 = add i64 %s2, %n3
  %s4 = add i64 %s3, %n4
  %s5 = add i64 %s4, %n5
  %s6 = add i64 %s5, %n6
  %s7 = add i64 %s6, %n7
  %s8 = add i64 %s7, %n8
  %s9 = add i64 %s8, %n9
  %s10 = add i64 %s9, %n10
  %s11 = add i64 %s10, %n11
  %is_wrong = icmp ne i64 %s11, 78
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
