#!/usr/bin/env bash
# IR that is spaced as LLVM prints it takes the reader's straight way, and any other the general one. Both must give
# the same object, and refuse the same faults in the same words.
set -euo pipefail

fail() { echo "$*" >&2; exit 1; }

cat > printed.ll <<'END'
%pair = type { i32, [4 x i64] }
@table = global [4 x i16] [i16 1, i16 -2, i16 300, i16 0]
declare zeroext i8 @narrow(i16 signext, ptr)
declare void @stop() cold

define internal fastcc i64 @walk(ptr noundef %0, i32 noundef %1, double %x) {
  %3 = alloca i64, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #0
  %4 = zext nneg i32 %1 to i64
  br label %5

5:                                                ; preds = %5, %2
  %6 = phi i64 [ 0, %2 ], [ %100000, %5 ]
  %7 = getelementptr inbounds nuw %pair, ptr %0, i64 %6, i32 1, i64 2
  %8 = getelementptr inbounds nuw i8, ptr %7, i64 123456
  %9 = load i64, ptr %8, align 8, !tbaa !0, !noundef !0
  %100000 = add nuw nsw i64 %6, 1
  %odd.1 = or disjoint i64 %9, 1
  store i64 %odd.1, ptr %3, align 8
  store ptr null, ptr getelementptr inbounds nuw (i8, ptr @table, i64 4), align 2
  %"the end" = icmp samesign ult i64 %100000, %4
  br i1 %"the end", label %5, label %after, !prof !1

after:                                            ; preds = %5
  %short = trunc nsw i64 %9 to i16
  %byte = tail call noundef i8 @narrow(i16 noundef %short, ptr noundef nonnull align 8 dereferenceable(8) %3) #0
  %wide = sext i8 %byte to i64
  %twice = fadd double %x, %x
  store double %twice, ptr %0, align 16
  call void @stop()
  call void @llvm.lifetime.end.p0(ptr %3)
  %less = sub i64 -5, %wide
  ret i64 %less
}

define i64 @start(ptr %0) {
  %2 = call fastcc i64 @walk(ptr %0, i32 7, double 1.0)
  ret i64 %2
}

attributes #0 = { nounwind }
!0 = !{}
!1 = !{!"branch_weights", i32 1, i32 1000}
END

# Compiles `$1.ll` as it is, and with a tab for each space outside a name. Their columns are the same.
both() {
  sed 's/ /\t/g; s/the\tend/the end/g' "$1.ll" > tabs.ll
  for spacing in "$1" tabs; do
    "$TABLESMITH" compile --target x86_64 --verify --filetype obj - -o "$spacing.o" < "$spacing.ll" 2> said || true
    head -2 said > "$spacing.said"
  done
  cmp "$1.said" tabs.said || fail "the messages differ: $(cat "$1.said" tabs.said)"
}

both printed
cmp printed.o tabs.o || fail "the objects differ"

while read -r mistake; do
  sed "$mistake" printed.ll > wrong.ll
  both wrong
  grep -q '^error' wrong.said || fail "\`$mistake\` is not refused"
done <<'END'
s/load i64, ptr %8/load i64, ptr %6/
s/load i64, ptr %8, align 8/load i64, ptr %8, align 3/
s/load i64, ptr %8/load i64, ptr %8x/
s/!noundef/!pcsections/
s/%9 = load/%8 = load/
s/zext nneg i32 %1 to i64/zext i32 %1 to i16/
s/to i16/to i16*/
s/fadd double/add double/
s/i32 1, i64 2/i32 2, i64 2/
s/label %after/label %9/
s/\[ 0, %2 \]/[ 0, %after ]/
s/%4 = zext.*/%4 = phi i64 [ 0, %5 ]/
s/add nuw nsw i64 %6, 1/add i64 %wide, 1/
s/call void @stop/%nothing = call void @stop/
s/@narrow(i16 noundef/@other(i16 noundef/
END
