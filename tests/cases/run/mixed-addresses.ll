; Sanitizers make constants of the exclusive or of an address, to find its shadow or to see whether a sum wraps.
; needs: 32-bit-registers
@table = global [4 x i32] zeroinitializer

define i32 @inverted() {
  ret i32 xor (i32 ptrtoint (ptr @table to i32), i32 -1)
}

define i64 @shadow(i1 %far) {
  %a = select i1 %far, i64 add (i64 xor (i64 ptrtoint (ptr getelementptr (i32, ptr @table, i32 2) to i64), i64 87960930222080), i64 17592186044416),
                       i64 xor (i64 ptrtoint (ptr @table to i64), i64 5)
  ret i64 %a
}
