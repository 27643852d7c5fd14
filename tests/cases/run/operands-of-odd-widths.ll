; Each bit of an exponent, an index or a fixed-point number counts, whatever its width.

define i32 @main() {
  %got1 = call double @llvm.powi.f64.i64(double -2.0, i64 4294967297)
  %is1 = fcmp oeq double %got1, 0xFFF0000000000000
  call void @check(i1 %is1, i32 1)
  %got2 = call double @llvm.powi.f64.i64(double -1.0, i64 9223372036854775807)
  %is2 = fcmp oeq double %got2, -1.0
  call void @check(i1 %is2, i32 2)
  %got3 = call float @llvm.ldexp.f32.i8(float 4.0, i8 -1)
  %is3 = fcmp oeq float %got3, 2.0
  call void @check(i1 %is3, i32 3)
  %got4 = call float @llvm.ldexp.f32.i128(float 4.0, i128 -18446744073709551616)
  %is4 = fcmp oeq float %got4, 0.0
  call void @check(i1 %is4, i32 4)
  %parts = call { double, i64 } @llvm.frexp.f64.i64(double 0.125)
  %got5 = extractvalue { double, i64 } %parts, 1
  %is5 = icmp eq i64 %got5, -2
  call void @check(i1 %is5, i32 5)
  %got6 = getelementptr i32, ptr inttoptr (i32 16 to ptr), i1 true
  %is6 = icmp eq ptr %got6, inttoptr (i32 12 to ptr)
  call void @check(i1 %is6, i32 6)
  %got7 = getelementptr i8, ptr getelementptr (i32, ptr inttoptr (i32 16 to ptr), i1 true), i32 0
  %is7 = icmp eq ptr %got7, inttoptr (i32 12 to ptr)
  call void @check(i1 %is7, i32 7)
  %got8 = call i8 @llvm.umul.fix.i8(i8 128, i8 128, i32 8)
  %is8 = icmp eq i8 %got8, 64
  call void @check(i1 %is8, i32 8)
  %got9 = call i64 @llvm.umul.fix.sat.i64(i64 -1, i64 4, i32 1)
  %is9 = icmp eq i64 %got9, -1
  call void @check(i1 %is9, i32 9)
  %got10 = call i8 @llvm.sdiv.fix.sat.i8(i8 -128, i8 -1, i32 0)
  %is10 = icmp eq i8 %got10, 127
  call void @check(i1 %is10, i32 10)
  %got11 = call i16 @llvm.sdiv.fix.i16(i16 -768, i16 512, i32 8)
  %is11 = icmp eq i16 %got11, -384
  call void @check(i1 %is11, i32 11)
  %got12 = call i128 @llvm.udiv.fix.i128(i128 3802951800684688204490109616128, i128 2535301200456458802993406410752, i32 100)
  %is12 = icmp eq i128 %got12, 1901475900342344102245054808064
  call void @check(i1 %is12, i32 12)
  %got13 = add i128 s0x0A, u0x10000000000000006
  %is13 = icmp eq i128 %got13, 18446744073709551616
  call void @check(i1 %is13, i32 13)
  %got14 = call i8 @llvm.clmul.i8(i8 7, i8 -125)
  %is14 = icmp eq i8 %got14, -119
  call void @check(i1 %is14, i32 14)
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
