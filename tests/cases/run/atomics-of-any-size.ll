; Atomic accesses work at any size and alignment.
; targets: x86_64 aarch64 riscv64
; ldflags: -latomic
@bytes = internal global [32 x i8] zeroinitializer, align 32

define i32 @main() {
  %odd = getelementptr i8, ptr @bytes, i32 7
  store atomic i16 -1, ptr %odd release, align 1
  %got1 = atomicrmw add ptr %odd, i16 3 seq_cst, align 1
  %is1 = icmp eq i16 %got1, -1
  call void @check(i1 %is1, i32 1)
  cmpxchg ptr %odd, i16 2, i16 -7 seq_cst seq_cst, align 1
  %pair2 = cmpxchg ptr %odd, i16 2, i16 9 seq_cst seq_cst, align 1
  %got2 = extractvalue { i16, i1 } %pair2, 0
  %is2 = icmp eq i16 %got2, -7
  call void @check(i1 %is2, i32 2)
  %got3 = load atomic i16, ptr %odd acquire, align 1
  %is3 = icmp eq i16 %got3, -7
  call void @check(i1 %is3, i32 3)
  store atomic i64 -1, ptr %odd release, align 1
  %got4 = atomicrmw add ptr %odd, i64 3 seq_cst, align 1
  %is4 = icmp eq i64 %got4, -1
  call void @check(i1 %is4, i32 4)
  cmpxchg ptr %odd, i64 2, i64 -7 seq_cst seq_cst, align 1
  %pair5 = cmpxchg ptr %odd, i64 2, i64 9 seq_cst seq_cst, align 1
  %got5 = extractvalue { i64, i1 } %pair5, 0
  %is5 = icmp eq i64 %got5, -7
  call void @check(i1 %is5, i32 5)
  %got6 = load atomic i64, ptr %odd acquire, align 1
  %is6 = icmp eq i64 %got6, -7
  call void @check(i1 %is6, i32 6)
  store atomic i128 -1, ptr @bytes release, align 16
  %got7 = atomicrmw add ptr @bytes, i128 3 seq_cst, align 16
  %is7 = icmp eq i128 %got7, -1
  call void @check(i1 %is7, i32 7)
  cmpxchg ptr @bytes, i128 2, i128 -7 seq_cst seq_cst, align 16
  %pair8 = cmpxchg ptr @bytes, i128 2, i128 9 seq_cst seq_cst, align 16
  %got8 = extractvalue { i128, i1 } %pair8, 0
  %is8 = icmp eq i128 %got8, -7
  call void @check(i1 %is8, i32 8)
  %got9 = load atomic i128, ptr @bytes acquire, align 16
  %is9 = icmp eq i128 %got9, -7
  call void @check(i1 %is9, i32 9)
  store atomic i256 -1, ptr @bytes release, align 32
  %got10 = atomicrmw add ptr @bytes, i256 3 seq_cst, align 32
  %is10 = icmp eq i256 %got10, -1
  call void @check(i1 %is10, i32 10)
  cmpxchg ptr @bytes, i256 2, i256 -7 seq_cst seq_cst, align 32
  %pair11 = cmpxchg ptr @bytes, i256 2, i256 9 seq_cst seq_cst, align 32
  %got11 = extractvalue { i256, i1 } %pair11, 0
  %is11 = icmp eq i256 %got11, -7
  call void @check(i1 %is11, i32 11)
  %got12 = load atomic i256, ptr @bytes acquire, align 32
  %is12 = icmp eq i256 %got12, -7
  call void @check(i1 %is12, i32 12)
  ret i32 0
}

declare void @exit(i32)

define internal void @check(i1 %holds, i32 %number) {
  br i1 %holds, label %right, label %wrong
wrong:
  call void @exit(i32 %number)
  unreachable
right:
  ret void
}
