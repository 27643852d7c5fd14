; A `musttail` call hands on the function's `...`, in registers and on the stack, past a call that destroys them.
; targets: x86_64 aarch64 riscv64 hexagon

declare void @disturb()
declare double @total(i32, ...)
@chosen = global ptr @total

define double @direct(i32 %count, ...) {
  call void @disturb()
  %fewer = sub i32 %count, 1
  %sum = musttail call double (i32, ...) @total(i32 %fewer, ...)
  ret double %sum
}

define double @indirect(i32 %count, ...) {
  %callee = load ptr, ptr @chosen
  %sum = musttail call double (i32, ...) %callee(i32 %count, ...)
  ret double %sum
}
