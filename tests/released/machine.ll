; A threaded interpreter. An instruction is a handler and an operand, and each handler ends by
; jumping to the next with the machine's state: the program counter, a sum and a counter.

%Instruction = type { ptr, i64 }

; Prints the sums of the numbers up to ten, and then on top of that up to ten million.
@program = internal constant [9 x %Instruction] [
  %Instruction { ptr @count, i64 10 },
  %Instruction { ptr @add, i64 0 },
  %Instruction { ptr @repeat, i64 -1 },
  %Instruction { ptr @print, i64 0 },
  %Instruction { ptr @count, i64 10000000 },
  %Instruction { ptr @add, i64 0 },
  %Instruction { ptr @repeat, i64 -1 },
  %Instruction { ptr @print, i64 0 },
  %Instruction { ptr @halt, i64 0 }
]
@format = private constant [5 x i8] c"%ld\0A\00"

declare i32 @printf(ptr, ...)

; Sets the counter to the operand.
define internal cc 100 i32 @count(ptr %pc, i64 %sum, i64 %counter) {
  %field = getelementptr %Instruction, ptr %pc, i64 0, i32 1
  %operand = load i64, ptr %field
  %next = getelementptr %Instruction, ptr %pc, i64 1
  %handler = load ptr, ptr %next
  %status = musttail call cc 100 i32 %handler(ptr %next, i64 %sum, i64 %operand)
  ret i32 %status
}

; Adds the counter to the sum.
define internal cc 100 i32 @add(ptr %pc, i64 %sum, i64 %counter) {
  %more = add i64 %sum, %counter
  %next = getelementptr %Instruction, ptr %pc, i64 1
  %handler = load ptr, ptr %next
  %status = musttail call cc 100 i32 %handler(ptr %next, i64 %more, i64 %counter)
  ret i32 %status
}

; Counts down, and jumps by the operand unless that reaches zero.
define internal cc 100 i32 @repeat(ptr %pc, i64 %sum, i64 %counter) {
  %left = sub i64 %counter, 1
  %field = getelementptr %Instruction, ptr %pc, i64 0, i32 1
  %operand = load i64, ptr %field
  %done = icmp eq i64 %left, 0
  %step = select i1 %done, i64 1, i64 %operand
  %next = getelementptr %Instruction, ptr %pc, i64 %step
  %handler = load ptr, ptr %next
  %status = musttail call cc 100 i32 %handler(ptr %next, i64 %sum, i64 %left)
  ret i32 %status
}

; Prints the sum.
define internal cc 100 i32 @print(ptr %pc, i64 %sum, i64 %counter) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
  %next = getelementptr %Instruction, ptr %pc, i64 1
  %handler = load ptr, ptr %next
  %status = musttail call cc 100 i32 %handler(ptr %next, i64 %sum, i64 %counter)
  ret i32 %status
}

; Ends the program, with the counter as its status.
define internal cc 100 i32 @halt(ptr %pc, i64 %sum, i64 %counter) {
  %status = trunc i64 %counter to i32
  ret i32 %status
}

define i32 @main() {
  %handler = load ptr, ptr @program
  %status = call cc 100 i32 %handler(ptr @program, i64 0, i64 0)
  ret i32 %status
}
