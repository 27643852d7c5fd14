; On a big-endian target, data, accesses of every width and alignment, bit casts, joined stores, narrow atomics and
; arguments on the stack all put the highest byte first.
; targets: or1k

@buffer = internal global [24 x i8] zeroinitializer, align 8

@value0 = internal global i16 258
@bytes0 = internal global [2 x i8] c"\01\02", align 8
@value1 = internal global i24 66051
@bytes1 = internal global [3 x i8] c"\01\02\03", align 8
@value2 = internal global i20 66051
@bytes2 = internal global [3 x i8] c"\01\02\03", align 8
@value3 = internal global i32 16909060
@bytes3 = internal global [4 x i8] c"\01\02\03\04", align 8
@value4 = internal global i56 283686952306183
@bytes4 = internal global [7 x i8] c"\01\02\03\04\05\06\07", align 8
@value5 = internal global i64 72623859790382856
@bytes5 = internal global [8 x i8] c"\01\02\03\04\05\06\07\08", align 8
@value6 = internal global i128 1339673755198158349044581307228491536
@bytes6 = internal global [16 x i8] c"\01\02\03\04\05\06\07\08\09\0A\0B\0C\0D\0E\0F\10", align 8
@value7 = internal global double 1.5
@bytes7 = internal global [8 x i8] c"\3F\F8\00\00\00\00\00\00", align 8
@value8 = internal global <3 x i16> <i16 258, i16 772, i16 1286>
@bytes8 = internal global [6 x i8] c"\01\02\03\04\05\06", align 8
@value9 = internal global <2 x float> <float 1.0, float 2.0>
@bytes9 = internal global [8 x i8] c"\3F\80\00\00\40\00\00\00", align 8
@value10 = internal global <3 x i4> <i4 1, i4 2, i4 3>
@bytes10 = internal global [2 x i8] c"\01\23", align 8
@value11 = internal global <4 x i1> <i1 1, i1 1, i1 0, i1 1>
@bytes11 = internal global [1 x i8] c"\0D", align 8

declare void @exit(i32)
declare void @llvm.va_start.p0(ptr)

define internal void @check(i1 %holds, i32 %status) {
  br i1 %holds, label %done, label %fail
fail:
  call void @exit(i32 %status)
  unreachable
done:
  ret void
}

define internal void @same(ptr %a, ptr %b, i32 %size, i32 %status) {
entry:
  br label %next
next:
  %index = phi i32 [0, %entry], [%index.next, %next]
  %a.at = getelementptr i8, ptr %a, i32 %index
  %b.at = getelementptr i8, ptr %b, i32 %index
  %a.byte = load volatile i8, ptr %a.at
  %b.byte = load volatile i8, ptr %b.at
  %is = icmp eq i8 %a.byte, %b.byte
  call void @check(i1 %is, i32 %status)
  %index.next = add i32 %index, 1
  %is.done = icmp eq i32 %index.next, %size
  br i1 %is.done, label %done, label %next
done:
  ret void
}

; The last two arguments are on the stack, and so are the unnamed ones.
define internal void @callee(i64 %a, i64 %b, i64 %c, i8 %byte, i16 %half, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %unnamed = load ptr, ptr %list
  call void @same(ptr %unnamed, ptr @bytes5, i32 8, i32 201)
  %long = va_arg ptr %list, i64
  %odd = va_arg ptr %list, i56
  %short = va_arg ptr %list, i16
  %is.byte = icmp eq i8 %byte, 7
  call void @check(i1 %is.byte, i32 202)
  %is.half = icmp eq i16 %half, %short
  call void @check(i1 %is.half, i32 203)
  %is.odd = icmp eq i56 %odd, 283686952306183
  call void @check(i1 %is.odd, i32 204)
  %is.long = icmp eq i64 %long, %c
  call void @check(i1 %is.long, i32 205)
  ret void
}

define i32 @main() {
  %odd = getelementptr i8, ptr @buffer, i32 1
  %third = getelementptr i8, ptr @buffer, i32 2
  %fourth = getelementptr i8, ptr @buffer, i32 3

  ; i16
  call void @same(ptr @value0, ptr @bytes0, i32 2, i32 1)
  %whole0 = load volatile i16, ptr @bytes0, align 8
  store volatile i16 %whole0, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes0, i32 2, i32 2)
  %bytewise0 = load volatile i16, ptr %odd, align 1
  %bits0 = bitcast i16 %bytewise0 to i16
  %is0 = icmp eq i16 %bits0, 258
  call void @check(i1 %is0, i32 3)

  ; i24
  call void @same(ptr @value1, ptr @bytes1, i32 3, i32 11)
  %whole1 = load volatile i24, ptr @bytes1, align 8
  store volatile i24 %whole1, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes1, i32 3, i32 12)
  %bytewise1 = load volatile i24, ptr %odd, align 1
  %bits1 = bitcast i24 %bytewise1 to i24
  %is1 = icmp eq i24 %bits1, 66051
  call void @check(i1 %is1, i32 13)

  ; i20
  call void @same(ptr @value2, ptr @bytes2, i32 3, i32 21)
  %whole2 = load volatile i20, ptr @bytes2, align 8
  store volatile i20 %whole2, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes2, i32 3, i32 22)
  %bytewise2 = load volatile i20, ptr %odd, align 1
  %bits2 = bitcast i20 %bytewise2 to i20
  %is2 = icmp eq i20 %bits2, 66051
  call void @check(i1 %is2, i32 23)

  ; i32
  call void @same(ptr @value3, ptr @bytes3, i32 4, i32 31)
  %whole3 = load volatile i32, ptr @bytes3, align 8
  store volatile i32 %whole3, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes3, i32 4, i32 32)
  %bytewise3 = load volatile i32, ptr %odd, align 1
  %bits3 = bitcast i32 %bytewise3 to i32
  %is3 = icmp eq i32 %bits3, 16909060
  call void @check(i1 %is3, i32 33)

  ; i56
  call void @same(ptr @value4, ptr @bytes4, i32 7, i32 41)
  %whole4 = load volatile i56, ptr @bytes4, align 8
  store volatile i56 %whole4, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes4, i32 7, i32 42)
  %bytewise4 = load volatile i56, ptr %odd, align 1
  %bits4 = bitcast i56 %bytewise4 to i56
  %is4 = icmp eq i56 %bits4, 283686952306183
  call void @check(i1 %is4, i32 43)

  ; i64
  call void @same(ptr @value5, ptr @bytes5, i32 8, i32 51)
  %whole5 = load volatile i64, ptr @bytes5, align 8
  store volatile i64 %whole5, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes5, i32 8, i32 52)
  %bytewise5 = load volatile i64, ptr %odd, align 1
  %bits5 = bitcast i64 %bytewise5 to i64
  %is5 = icmp eq i64 %bits5, 72623859790382856
  call void @check(i1 %is5, i32 53)

  ; i128
  call void @same(ptr @value6, ptr @bytes6, i32 16, i32 61)
  %whole6 = load volatile i128, ptr @bytes6, align 8
  store volatile i128 %whole6, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes6, i32 16, i32 62)
  %bytewise6 = load volatile i128, ptr %odd, align 1
  %bits6 = bitcast i128 %bytewise6 to i128
  %is6 = icmp eq i128 %bits6, 1339673755198158349044581307228491536
  call void @check(i1 %is6, i32 63)

  ; double
  call void @same(ptr @value7, ptr @bytes7, i32 8, i32 71)
  %whole7 = load volatile double, ptr @bytes7, align 8
  store volatile double %whole7, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes7, i32 8, i32 72)
  %bytewise7 = load volatile double, ptr %odd, align 1
  %bits7 = bitcast double %bytewise7 to i64
  %is7 = icmp eq i64 %bits7, 4609434218613702656
  call void @check(i1 %is7, i32 73)

  ; <3 x i16>
  call void @same(ptr @value8, ptr @bytes8, i32 6, i32 81)
  %whole8 = load volatile <3 x i16>, ptr @bytes8, align 8
  store volatile <3 x i16> %whole8, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes8, i32 6, i32 82)
  %bytewise8 = load volatile <3 x i16>, ptr %odd, align 1
  %bits8 = bitcast <3 x i16> %bytewise8 to i48
  %is8 = icmp eq i48 %bits8, 1108152157446
  call void @check(i1 %is8, i32 83)

  ; <2 x float>
  call void @same(ptr @value9, ptr @bytes9, i32 8, i32 91)
  %whole9 = load volatile <2 x float>, ptr @bytes9, align 8
  store volatile <2 x float> %whole9, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes9, i32 8, i32 92)
  %bytewise9 = load volatile <2 x float>, ptr %odd, align 1
  %bits9 = bitcast <2 x float> %bytewise9 to i64
  %is9 = icmp eq i64 %bits9, 4575657222482165760
  call void @check(i1 %is9, i32 93)

  ; <3 x i4>
  call void @same(ptr @value10, ptr @bytes10, i32 2, i32 101)
  %whole10 = load volatile <3 x i4>, ptr @bytes10, align 8
  store volatile <3 x i4> %whole10, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes10, i32 2, i32 102)
  %bytewise10 = load volatile <3 x i4>, ptr %odd, align 1
  %bits10 = bitcast <3 x i4> %bytewise10 to i12
  %is10 = icmp eq i12 %bits10, 291
  call void @check(i1 %is10, i32 103)

  ; <4 x i1>
  call void @same(ptr @value11, ptr @bytes11, i32 1, i32 111)
  %whole11 = load volatile <4 x i1>, ptr @bytes11, align 8
  store volatile <4 x i1> %whole11, ptr %odd, align 1
  call void @same(ptr %odd, ptr @bytes11, i32 1, i32 112)
  %bytewise11 = load volatile <4 x i1>, ptr %odd, align 1
  %bits11 = bitcast <4 x i1> %bytewise11 to i4
  %is11 = icmp eq i4 %bits11, 13
  call void @check(i1 %is11, i32 113)

  ; From a number to lanes
  %lanes = bitcast i64 %whole5 to <4 x i16>
  %first = extractelement <4 x i16> %lanes, i32 0
  %is.first = icmp eq i16 %first, 258
  call void @check(i1 %is.first, i32 210)

  ; These become one store.
  store i8 1, ptr @buffer, align 8
  store i8 2, ptr %odd
  store i16 772, ptr %third, align 2
  call void @same(ptr @buffer, ptr @bytes3, i32 4, i32 211)

  %old.byte = atomicrmw add ptr %odd, i8 16 seq_cst
  %exchange = cmpxchg ptr %third, i16 772, i16 1029 seq_cst seq_cst
  %old.last = atomicrmw xchg ptr %fourth, i8 9 seq_cst
  %olds = add i8 %old.byte, %old.last
  %is.old = icmp eq i8 %olds, 7
  call void @check(i1 %is.old, i32 212)
  %word = load volatile i32, ptr @buffer
  %is.word = icmp eq i32 %word, u0x01120409
  call void @check(i1 %is.word, i32 213)

  call void (i64, i64, i64, i8, i16, ...)
      @callee(i64 0, i64 0, i64 %whole5, i8 7, i16 258, i64 %whole5, i56 %whole4, i16 %whole0)
  ret i32 0
}
