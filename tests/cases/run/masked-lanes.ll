; A lane that is off is neither read nor written, and the intrinsics that move lanes put each in its place.
; needs: little-endian
@bytes = internal global [4 x i8] c"\09\0A\0B\0C", align 4

define i32 @main() {
  %v1 = call <4 x i8> @llvm.masked.load.v4i8.p0(ptr align 4 @bytes, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i8> <i8 1, i8 2, i8 3, i8 4>)
  %got1 = bitcast <4 x i8> %v1 to i32
  %is1 = icmp eq i32 %got1, u0x040B0209
  call void @check(i1 %is1, i32 1)
  %v2 = call <4 x i8> @llvm.masked.load.v4i8.p0(ptr null, i32 1, <4 x i1> zeroinitializer, <4 x i8> <i8 1, i8 2, i8 3, i8 4>)
  %got2 = bitcast <4 x i8> %v2 to i32
  %is2 = icmp eq i32 %got2, u0x04030201
  call void @check(i1 %is2, i32 2)
  %v3 = call <4 x i8> @llvm.masked.expandload.v4i8(ptr @bytes, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i8> <i8 1, i8 2, i8 3, i8 4>)
  %got3 = bitcast <4 x i8> %v3 to i32
  %is3 = icmp eq i32 %got3, u0x040A0209
  call void @check(i1 %is3, i32 3)
  %v4 = call <4 x i8> @llvm.masked.gather.v4i8.v4p0(<4 x ptr> <ptr @bytes, ptr null, ptr @bytes, ptr null>, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i8> <i8 1, i8 2, i8 3, i8 4>)
  %got4 = bitcast <4 x i8> %v4 to i32
  %is4 = icmp eq i32 %got4, u0x04090209
  call void @check(i1 %is4, i32 4)
  call void @llvm.masked.store.v4i8.p0(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, ptr @bytes, <4 x i1> <i1 1, i1 0, i1 1, i1 0>)
  %got5 = load i32, ptr @bytes
  %is5 = icmp eq i32 %got5, u0x0C030A01
  call void @check(i1 %is5, i32 5)
  call void @llvm.masked.compressstore.v4i8(<4 x i8> <i8 5, i8 6, i8 7, i8 8>, ptr @bytes, <4 x i1> <i1 1, i1 0, i1 1, i1 0>)
  %got6 = load i32, ptr @bytes
  %is6 = icmp eq i32 %got6, u0x0C030705
  call void @check(i1 %is6, i32 6)
  call void @llvm.masked.scatter.v4i8.v4p0(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x ptr> <ptr @bytes, ptr null, ptr @bytes, ptr null>, <4 x i1> <i1 1, i1 0, i1 1, i1 0>)
  %got7 = load i32, ptr @bytes
  %is7 = icmp eq i32 %got7, u0x0C030703
  call void @check(i1 %is7, i32 7)
  %v8 = call <4 x i8> @llvm.vector.reverse.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>)
  %got8 = bitcast <4 x i8> %v8 to i32
  %is8 = icmp eq i32 %got8, u0x01020304
  call void @check(i1 %is8, i32 8)
  %v9 = call <4 x i8> @llvm.vector.splice.right.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>, i32 1)
  %got9 = bitcast <4 x i8> %v9 to i32
  %is9 = icmp eq i32 %got9, u0x07060504
  call void @check(i1 %is9, i32 9)
  %v10 = call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>)
  %got10 = bitcast <4 x i8> %v10 to i32
  %is10 = icmp eq i32 %got10, u0x04020301
  call void @check(i1 %is10, i32 10)
  %v11 = call <4 x i8> @llvm.experimental.vector.compress.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i1> <i1 1, i1 0, i1 1, i1 0>, <4 x i8> <i8 5, i8 6, i8 7, i8 8>)
  %got11 = bitcast <4 x i8> %v11 to i32
  %is11 = icmp eq i32 %got11, u0x08070301
  call void @check(i1 %is11, i32 11)
  %active = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i8(i8 253, i8 255)
  %got12 = bitcast <4 x i1> %active to i4
  %is12 = icmp eq i4 %got12, 3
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
