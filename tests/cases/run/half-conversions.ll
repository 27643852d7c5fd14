; Conversions to half round once, to even, and link against the platform's libgcc.
; needs: fp128

define i32 @main() {
  %got1 = fptrunc double 0x3FF0020000000000 to half
  %is1 = fcmp oeq half %got1, 0xH3C00
  call void @check(i1 %is1, i32 1)
  %got2 = fptrunc double 0x3FF0020000000001 to half
  %is2 = fcmp oeq half %got2, 0xH3C01
  call void @check(i1 %is2, i32 2)
  %got3 = fptrunc fp128 0xL00000000000000013FFF002000000000 to half
  %is3 = fcmp oeq half %got3, 0xH3C01
  call void @check(i1 %is3, i32 3)
  %got4 = fptrunc float 65520.0 to half
  %is4 = fcmp oeq half %got4, 0xH7C00
  call void @check(i1 %is4, i32 4)
  %got5 = fptrunc double 0xBE60000000000001 to half
  %is5 = fcmp oeq half %got5, 0xH8001
  call void @check(i1 %is5, i32 5)
  %got6 = fpext half 0xH03FF to double
  %is6 = fcmp oeq double %got6, 0x3F0FF80000000000
  call void @check(i1 %is6, i32 6)
  %got7 = fpext half 0xHFC00 to float
  %is7 = fcmp oeq float %got7, 0xFFF0000000000000
  call void @check(i1 %is7, i32 7)
  %nan = fptrunc double 0x7FF0000000000001 to half
  %got8 = fcmp uno half %nan, %nan
  %is8 = icmp eq i1 %got8, true
  call void @check(i1 %is8, i32 8)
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
