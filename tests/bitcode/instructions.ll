; Each field of bitcode's instructions that code depends on. It must give what its text gives, and is never run.

declare i32 @personality(...)
declare signext i8 @callee(i8 zeroext, ptr byval([3 x i32]) align 4, ...)
declare { i32, float } @pair()
declare void @llvm.assume(i1)
@type = external constant ptr

; Each operand is defined in a later block, so its type is stored with it.
define i32 @forward(ptr %p, i1 %c) {
  br label %define
use:
  %sum = or disjoint i32 %late, 1
  %wide = zext nneg i32 %late to i64
  %less = icmp samesign ult i32 %late, %sum
  %field = extractvalue { i32, float } %both, 1
  %negative = fneg fast float %real
  %chosen = select nnan i1 %truth, float %field, float %negative
  %steady = freeze { i32, float } %both
  %changed = insertvalue { i32, float } %steady, float %chosen, 1
  %address = getelementptr inbounds { i32, [2 x i16] }, ptr %where, i64 %wide, i32 1, i1 %less
  store { i32, float } %changed, ptr %address, align 2
  %room = alloca i16, i32 %late, align 32
  %lane = extractelement <4 x i32> %vector, i32 %late
  %put = insertelement <4 x i32> %vector, i32 %lane, i8 2
  %mixed = shufflevector <4 x i32> %vector, <4 x i32> %put, <2 x i32> <i32 6, i32 poison>
  store volatile <2 x i32> %mixed, ptr %room
  %result = notail call signext i8 (i8, ptr, ...) %where(i8 zeroext 1, ptr byval([3 x i32]) %p, i32 %late, double 1.0)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i32 8) ]
  switch i32 %late, label %done [ i32 -1, label %define  i32 7, label %done  i32 9, label %other ], !prof !0
define:
  %count = phi fast float [ 0.0, %0 ], [ %chosen, %use ], [ %real, %other ]
  %late = load volatile i32, ptr %p, align 1
  %where = load ptr, ptr %p
  %vector = load <4 x i32>, ptr %p
  %both = tail call { i32, float } @pair()
  %real = frem nsz float %count, 3.0
  %truth = fcmp ueq float %real, %count
  br label %use
other:
  br i1 %c, label %define, label %done, !prof !1
done:
  ret i32 %late
}

define void @atomics(ptr %p, i32 %x, float %y) {
  %a = load atomic i32, ptr %p acquire, align 4
  store atomic float %y, ptr @type seq_cst, align 4
  store atomic i32 %a, ptr %p syncscope("singlethread") seq_cst, align 4
  %b = cmpxchg weak volatile ptr %p, i32 %x, i32 5 acq_rel monotonic, align 4
  %c = extractvalue { i32, i1 } %b, 0
  %d = atomicrmw nand ptr %p, i32 %c release
  %e = atomicrmw and ptr %p, i32 %d monotonic
  %f = atomicrmw usub_sat ptr %p, i32 %e seq_cst
  %g = atomicrmw udec_wrap ptr %p, i32 %f seq_cst
  %h = atomicrmw fminimum ptr %p, float %y seq_cst
  %i = atomicrmw fmax ptr %p, float %h seq_cst
  fence syncscope("singlethread") seq_cst
  fence acquire
  fence seq_cst
  ret void
}

define i8 @unwinds(ptr %p) personality ptr @personality {
  %slot = alloca [3 x i32], i64 1
  %result = invoke signext i8 (i8, ptr, ...) @callee(i8 zeroext 2, ptr byval([3 x i32]) %slot, i32 3) cold
      to label %done unwind label %pad
done:
  ret i8 %result
pad:
  %caught = landingpad { ptr, i32 } cleanup catch ptr null catch ptr @type
      filter [1 x ptr] [ptr @type] filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
}

define i32 @branches(i32 %x) {
  %y = callbr i32 asm sideeffect "", "=r,0,!i"(i32 %x) to label %onward [label %taken]
onward:
  ret i32 %y
taken:
  unreachable
never:
  %none = phi i32
  ret i32 %none
}

!0 = !{!"branch_weights", i32 1, i32 -1, i32 0, i32 30}
!1 = !{!"branch_weights", !"expected", i32 1, i32 2000}
