; A function for each feature of stack maps, patch points and statepoints. stackmaps.c runs them.
declare void @nothing()
declare void @probe()
@kept = global ptr addrspace(1) null

declare void @llvm.experimental.stackmap(i64, i32, ...)
declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
declare i32 @llvm.experimental.patchpoint.i32(i64, i32, ptr, i32, ...)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token, i32, i32)
declare i32 @llvm.experimental.gc.result.i32(token)
declare i32 @llvm.experimental.deoptimize.i32(...)

; Stack maps

define void @kinds(i32 %a) {
  %local = alloca i32
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, i32 %a, i32 7, i32 -5, i64 81985529216486895, i64 81985529216486895, ptr null, ptr %local)
  ret void
}

define void @crowded(ptr %cell) {
  %v0 = load volatile i32, ptr %cell
  %v1 = load volatile i32, ptr %cell
  %v2 = load volatile i32, ptr %cell
  %v3 = load volatile i32, ptr %cell
  %v4 = load volatile i32, ptr %cell
  %v5 = load volatile i32, ptr %cell
  %v6 = load volatile i32, ptr %cell
  %v7 = load volatile i32, ptr %cell
  %v8 = load volatile i32, ptr %cell
  %v9 = load volatile i32, ptr %cell
  %v10 = load volatile i32, ptr %cell
  %v11 = load volatile i32, ptr %cell
  %v12 = load volatile i32, ptr %cell
  %v13 = load volatile i32, ptr %cell
  %v14 = load volatile i32, ptr %cell
  %v15 = load volatile i32, ptr %cell
  %v16 = load volatile i32, ptr %cell
  %v17 = load volatile i32, ptr %cell
  %v18 = load volatile i32, ptr %cell
  %v19 = load volatile i32, ptr %cell
  %v20 = load volatile i32, ptr %cell
  %v21 = load volatile i32, ptr %cell
  %v22 = load volatile i32, ptr %cell
  %v23 = load volatile i32, ptr %cell
  %v24 = load volatile i32, ptr %cell
  %v25 = load volatile i32, ptr %cell
  %v26 = load volatile i32, ptr %cell
  %v27 = load volatile i32, ptr %cell
  %v28 = load volatile i32, ptr %cell
  %v29 = load volatile i32, ptr %cell
  %v30 = load volatile i32, ptr %cell
  %v31 = load volatile i32, ptr %cell
  %v32 = load volatile i32, ptr %cell
  %v33 = load volatile i32, ptr %cell
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 2, i32 0, i32 %v0, i32 %v1, i32 %v2, i32 %v3, i32 %v4, i32 %v5, i32 %v6, i32 %v7, i32 %v8, i32 %v9, i32 %v10, i32 %v11, i32 %v12, i32 %v13, i32 %v14, i32 %v15, i32 %v16, i32 %v17, i32 %v18, i32 %v19, i32 %v20, i32 %v21, i32 %v22, i32 %v23, i32 %v24, i32 %v25, i32 %v26, i32 %v27, i32 %v28, i32 %v29, i32 %v30, i32 %v31, i32 %v32, i32 %v33)
  ret void
}

define void @dynamic(i32 %size) {
  %local = alloca i8, i32 %size
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 3, i32 0, ptr %local)
  ret void
}

define void @realigned() {
  %local = alloca i8, align 64
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 4, i32 0, ptr %local)
  ret void
}

define void @bare_shadow() {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 10, i32 24)
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 11, i32 0)
  ret void
}

define void @filled_shadow(ptr %cell, i32 %a) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 12, i32 8, i32 %a)
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  ret void
}

define void @no_shadow(ptr %cell, i32 %a) {
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  store volatile i32 %a, ptr %cell
  ret void
}

; Patch points. The driver puts code at the address 0x30000000.

define void @patch_sizes() {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 20, i32 48, ptr inttoptr (i32 805306368 to ptr), i32 0)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 21, i32 40, ptr @nothing, i32 0)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 22, i32 12, ptr null, i32 0)
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 23, i32 4, ptr null, i32 0)
  ret void
}

define i32 @calls_address(i32 %a) {
  %sum = call i32 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i32(i64 24, i32 48, ptr inttoptr (i32 805306368 to ptr), i32 10, i32 %a, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 %a, i32 99)
  %more = add i32 %sum, %a
  ret i32 %more
}

define i32 @any_register(i32 %a, i32 %b) {
  %answer = call anyregcc i32 (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.i32(i64 30, i32 16, ptr null, i32 3, i32 %a, i32 %b, i32 77, i32 5)
  %sum = add i32 %answer, %a
  ret i32 %sum
}

; Statepoints

define void @named_often(ptr addrspace(1) %object) gc "statepoint-example" {
  %inner = getelementptr i8, ptr addrspace(1) %object, i32 8
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 40, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %object, ptr addrspace(1) %inner, ptr addrspace(1) %object, ptr addrspace(1) %inner)]
  %a = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %b = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 2, i32 2)
  %c = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  %d = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 2, i32 3)
  store volatile ptr addrspace(1) %a, ptr @kept
  store volatile ptr addrspace(1) %b, ptr @kept
  store volatile ptr addrspace(1) %c, ptr @kept
  store volatile ptr addrspace(1) %d, ptr @kept
  ret void
}

define ptr addrspace(1) @unspilled() gc "statepoint-example" {
  %local = alloca ptr addrspace(1)
  store volatile ptr addrspace(1) null, ptr %local
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 41, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) null, ptr addrspace(1) undef, ptr %local)]
  %null = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %undefined = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 1, i32 1)
  store volatile ptr addrspace(1) %undefined, ptr @kept
  ret ptr addrspace(1) %null
}

define void @vector(ptr %cell) gc "statepoint-example" {
  %both = load <2 x ptr addrspace(1)>, ptr %cell, align 4
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 42, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(<2 x ptr addrspace(1)> %both)]
  %moved = call <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token %token, i32 0, i32 0)
  store <2 x ptr addrspace(1)> %moved, ptr %cell, align 4
  ret void
}

define void @one_after_another() gc "statepoint-example" {
  %first = load volatile ptr addrspace(1), ptr @kept
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 43, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %first)]
  %first.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  store volatile ptr addrspace(1) %first.moved, ptr @kept
  %second = load volatile ptr addrspace(1), ptr @kept
  %again = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 44, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %second)]
  %second.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %again, i32 0, i32 0)
  store volatile ptr addrspace(1) %second.moved, ptr @kept
  ret void
}

define ptr addrspace(1) @stays_in_slot(ptr addrspace(1) %object, i32 %count) gc "statepoint-example" {
entry:
  %before = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 45, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %object)]
  %first = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %before, i32 0, i32 0)
  br label %loop
loop:
  %current = phi ptr addrspace(1) [%first, %entry], [%moved, %loop]
  %left = phi i32 [%count, %entry], [%less, %loop]
  %within = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 46, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %current)]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %within, i32 0, i32 0)
  %less = sub i32 %left, 1
  %is.done = icmp eq i32 %less, 0
  br i1 %is.done, label %done, label %loop
done:
  %after = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 47, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %moved)]
  %last = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %after, i32 0, i32 0)
  ret ptr addrspace(1) %last
}

define ptr addrspace(1) @results_elsewhere(ptr addrspace(1) %object, i32 %wanted) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 48, i32 0, ptr elementtype(i32 ()) @probe, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %object)]
  %is.wanted = icmp ne i32 %wanted, 0
  br i1 %is.wanted, label %used, label %unused
used:
  %offset = call i32 @llvm.experimental.gc.result.i32(token %token)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %inner = getelementptr i8, ptr addrspace(1) %moved, i32 %offset
  ret ptr addrspace(1) %inner
unused:
  ret ptr addrspace(1) null
}

define void @four(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, ptr addrspace(1) %d) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 50, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, ptr addrspace(1) %d)]
  %a.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %b.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 1, i32 1)
  %c.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 2, i32 2)
  %d.moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 3, i32 3)
  store volatile ptr addrspace(1) %a.moved, ptr @kept
  store volatile ptr addrspace(1) %b.moved, ptr @kept
  store volatile ptr addrspace(1) %c.moved, ptr @kept
  store volatile ptr addrspace(1) %d.moved, ptr @kept
  ret void
}

; Deoptimisation

define void @transition(i32 %a) gc "statepoint-example" {
  %local = alloca i32
  %called = call fastcc token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 60, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 1, i32 0, i32 0) ["gc-transition"(i32 %a, i32 3), "deopt"(i32 11, ptr %local)]
  %patched = call fastcc token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 61, i32 20, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["deopt"()]
  ret void
}

define i32 @with_state(i32 %a) {
  %answer = call i32 @probe() ["deopt"(i32 12, i32 %a)]
  ret i32 %answer
}

define i32 @gives_up(i32 %a) {
  %answer = call i32 (...) @llvm.experimental.deoptimize.i32(i32 41, double 2.5) ["deopt"(i32 13, i32 %a)]
  ret i32 %answer
}
