; Work that a compiler likes to do in vector registers, with wide accesses or through tables.
; The test adds the attributes #0, and requests.c holds the results against its own.

define void @copy(ptr %to, ptr %from) #0 {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 7, i1 false)
  %next = getelementptr i8, ptr %to, i32 15
  %source = getelementptr i8, ptr %from, i32 15
  call void @llvm.memmove.p0.p0.i64(ptr align 8 %next, ptr align 8 %source, i64 44, i1 false)
  %last = getelementptr i8, ptr %to, i32 63
  call void @llvm.memset.p0.i64(ptr align 16 %last, i8 9, i64 32, i1 false)
  ret void
}

define i32 @ones(i64 %word) #0 {
  %half = trunc i64 %word to i32
  %byte = trunc i64 %word to i8
  %a = call i64 @llvm.ctpop.i64(i64 %word)
  %b = call i32 @llvm.ctpop.i32(i32 %half)
  %c = call i8 @llvm.ctpop.i8(i8 %byte)
  %a32 = trunc i64 %a to i32
  %c32 = zext i8 %c to i32
  %high = shl i32 %a32, 16
  %middle = shl i32 %b, 8
  %both = or i32 %high, %middle
  %all = or i32 %both, %c32
  ret i32 %all
}

define i32 @packed(ptr %p) #0 {
  %old = load i32, ptr %p, align 1
  store i8 1, ptr %p, align 1
  %second = getelementptr i8, ptr %p, i32 1
  store i8 2, ptr %second, align 1
  ret i32 %old
}

declare i32 @sum_list(i32, ptr)

define i32 @sum(i32 %count, ...) #0 {
  %list = alloca [4 x i64], align 8
  call void @llvm.va_start.p0(ptr %list)
  %sum = call i32 @sum_list(i32 %count, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret i32 %sum
}

declare i32 @twice(i32) nonlazybind

define i32 @eager(i32 %a) #0 {
  %b = call i32 @twice(i32 %a)
  %c = tail call i32 @twice(i32 %b)
  ret i32 %c
}

define i32 @choose(i32 %which) #0 {
  switch i32 %which, label %other [ i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %d
                                    i32 4, label %e  i32 5, label %f ]
a:
  ret i32 10
b:
  ret i32 13
c:
  ret i32 16
d:
  ret i32 19
e:
  ret i32 22
f:
  ret i32 25
other:
  ret i32 0
}

define ptr @aligned() alignstack(64) #0 {
  %top = call ptr @llvm.stacksave.p0()
  ret ptr %top
}

; The rest needs the registers of floats, where the target has them.
define void @add_lanes(ptr %to, ptr %from) #1 {
  %a = load <4 x i32>, ptr %from, align 1
  %b = add <4 x i32> %a, splat (i32 1)
  store <4 x i32> %b, ptr %to, align 2
  %next = getelementptr i8, ptr %from, i32 16
  %x = load double, ptr %next, align 1
  %y = fneg double %x
  %place = getelementptr i8, ptr %to, i32 16
  store double %y, ptr %place, align 2
  ret void
}
