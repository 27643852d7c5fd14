; `inteldialect`, `alignstack` and `unwind` do what LLVM's reference says, and so do the special operands.
; targets: x86_64
; ldflags: -lstdc++

@cell = internal global i64 30
@_ZTIi = external constant ptr

declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)

define internal void @throws() {
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

define internal i64 @catches(i64 %kept) personality ptr @__gxx_personality_v0 {
  invoke void asm sideeffect alignstack unwind "call ${0:P}", "s,~{rax},~{rdi}"(ptr @throws)
      to label %returned unwind label %caught
returned:
  ret i64 0
caught:
  %pad = landingpad { ptr, i32 } catch ptr null
  ret i64 %kept
}

define internal i64 @misalignment() {
  %low = call i64 asm alignstack "movq %rsp, $0\0Aandq $$15, $0", "=r"()
  ret i64 %low
}

define internal i64 @intel(i64 %x) {
  %local = alloca i64
  store i64 7, ptr %local
  %sum = call i64 asm inteldialect "add $0, $2\0Aadd $0, qword ptr $3\0Aadd $0, $4\0A$(no such$|add $0, $$1$)",
      "=r,0,i,*m,*m"(i64 %x, i32 2, ptr elementtype(i64) @cell, ptr elementtype(i64) %local)
  ret i64 %sum
}

define internal i32 @specials() {
  %one = call i32 asm "jmp ${:private}over${:uid}\0A${:private}over${:uid}: ${:comment} $0\0Amov${0:z} $$1, $0", "=r"()
  ret i32 %one
}

; Both labels and the way on are one block.
define internal i32 @one_way(i32 %x) {
entry:
  %y = callbr i32 asm "incl $0\0Ajz ${2:l}\0Ajs ${3:l}", "=r,0,!i,!i"(i32 %x) to label %next [label %next, label %next]
next:
  %z = phi i32 [ %y, %entry ], [ %y, %entry ], [ %y, %entry ]
  ret i32 %z
}

define i32 @main() {
  %a = call i64 @catches(i64 100)
  %b = call i64 @misalignment()
  %c = call i64 @intel(i64 1000)
  %d = call i32 @specials()
  %e = call i32 @one_way(i32 -5)
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %narrow = trunc i64 %abc to i32
  %de = add i32 %d, %e
  %all = add i32 %narrow, %de
  %wrong = icmp ne i32 %all, 1137
  %status = zext i1 %wrong to i32
  ret i32 %status
}
