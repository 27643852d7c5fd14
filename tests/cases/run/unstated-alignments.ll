; Without `align`, a definition here is aligned as LLVM's optimiser takes it to be, and any other perhaps not at all.
; needs: little-endian
@declared = external dso_local global i64
@replaced = weak dso_local global i64 0
@byte = dso_local global i8 1
@large = dso_local global [17 x i8] c"0123456789abcdefg"
@first = internal alias i8, getelementptr (i8, ptr @large, i32 2)
@second = internal alias i64, getelementptr (i8, ptr @first, i32 2)

define i64 @sum() {
  %a = load volatile i64, ptr @declared, align 1
  %b = load volatile i64, ptr @replaced, align 1
  %c = load volatile i64, ptr @second, align 4
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  ret i64 %abc
}
