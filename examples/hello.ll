; Prints the first Fibonacci numbers: `cargo run -- run examples/hello.ll`

@line = private unnamed_addr constant [15 x i8] c"fib(%d) = %ld\0A\00"

declare i32 @printf(ptr, ...)

define i64 @fib(i32 %n) {
  %is_small = icmp slt i32 %n, 2
  br i1 %is_small, label %small, label %large

small:
  %same = sext i32 %n to i64
  ret i64 %same

large:
  %previous = add i32 %n, -1
  %a = call i64 @fib(i32 %previous)
  %before_that = add i32 %n, -2
  %b = call i64 @fib(i32 %before_that)
  %sum = add i64 %a, %b
  ret i64 %sum
}

define i32 @main() {
start:
  br label %loop

loop:
  %n = phi i32 [ 10, %start ], [ %next, %loop ]
  %value = call i64 @fib(i32 %n)
  call i32 (ptr, ...) @printf(ptr @line, i32 %n, i64 %value)
  %next = add i32 %n, 10
  %is_done = icmp sgt i32 %next, 30
  br i1 %is_done, label %done, label %loop

done:
  ret i32 0
}
