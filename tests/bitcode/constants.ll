; Each way in which bitcode stores a constant or a global. It must give what its text gives, and is never run.

$shared = comdat any
$kept = comdat nodeduplicate

%pair = type { i8, ptr }
%hidden = type opaque

@0 = private unnamed_addr constant [3 x i8] c"\22\5C\00"
@1 = internal global [2 x i8] c"\FF\0A"
@"with \22 and \5C" = global i1 true
@"\01plain" = protected global i65 -1
@wide = global [3 x i128] [i128 0, i128 -9223372036854775808, i128 18446744073709551616]
@least = global i64 -9223372036854775808
@floats = global { half, float, double, fp128 } { half 0xH7E01, float -0.0, double 0.1, fp128 0xL00000000000000014000000000000000 }
@elements = global { [2 x i16], [2 x float], [2 x i64] } { [2 x i16] [i16 -1, i16 2], [2 x float] [float 1.5, float 0.0], [2 x i64] [i64 -2, i64 3] }
@brain = global { bfloat, [2 x bfloat], <2 x bfloat> } { bfloat 1.0, [2 x bfloat] [bfloat 2.0, bfloat -0.0], <2 x bfloat> <bfloat 0.5, bfloat 4.0> }
@lanes = global { <4 x i1>, <2 x i8>, <2 x ptr>, <2 x i32> } { <4 x i1> <i1 true, i1 false, i1 poison, i1 true>, <2 x i8> splat (i8 -3), <2 x ptr> <ptr @0, ptr null>, <2 x i32> undef }
@packed = global <{ i8, i32, {}, [2 x %pair] }> <{ i8 1, i32 2, {} undef, [2 x %pair] [%pair zeroinitializer, %pair { i8 3, ptr @packed }] }>
@shared = linkonce_odr hidden global i32 1, comdat, align 64
@joins = weak global i32 2, section ".data.joins", comdat($shared)
@kept = global i32 3, comdat
@common = common global i32 0
@copy = available_externally constant i32 4
@maybe = extern_weak global %hidden
@placed = global i32 5 #0
@inside = global ptr getelementptr inbounds inrange(-4, 4) ([2 x %pair], ptr @packed, i32 0, i32 1, i32 1)
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @least to i64), i64 ptrtoint (ptr @distance to i64)) to i32)
@number = global ptr inttoptr (i16 -1 to ptr)
@same = global [2 x ptr] [ptr no_cfi @operands, ptr dso_local_equivalent @operands]
@blocks = global [2 x ptr] [ptr blockaddress(@jumps, %"last one"), ptr blockaddress(@jumps, %1)]
@llvm.used = appending global [1 x ptr] [ptr @least], section "llvm.metadata"

@second = alias i8, getelementptr (i8, ptr @1, i32 1)
@2 = internal alias void (ptr), ptr @3

define internal void @3(ptr %p) align 32 section ".text.own" {
  store ptr @2, ptr %p
  ret void
}

define void @operands(ptr %p, i1 %c, i128 %x) {
  store volatile i128 0, ptr %p
  store volatile i128 9223372036854775807, ptr %p
  store volatile i128 9223372036854775808, ptr %p
  %either = select i1 %c, i128 5, i128 %x
  %less = add i128 %either, -1
  store volatile i128 %less, ptr %p
  store volatile { [2 x i8], %pair } { [2 x i8] c"ab", %pair { i8 undef, ptr @maybe } }, ptr %p
  store volatile [2 x i32] [i32 1, i32 -1], ptr %p
  store volatile <4 x i32> <i32 1, i32 poison, i32 0, i32 1>, ptr %p
  store volatile <2 x double> zeroinitializer, ptr %p
  store volatile float 0.0, ptr %p
  store volatile i32 xor (i32 ptrtoint (ptr inttoptr (i32 5 to ptr) to i32), i32 1), ptr %p
  store volatile i32 add (i32 ptrtoint (ptr @copy to i32), i32 4), ptr %p
  ret void
}

define ptr @jumps(ptr %to) {
  indirectbr ptr %to, [label %"last one", label %1, label %middle]
1:
  ret ptr blockaddress(@jumps, %middle)
middle:
  ret ptr null
"last one":
  ret ptr @0
}

attributes #0 = { "data-section"=".data.placed" }
