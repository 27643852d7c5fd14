; A function for each feature of stack maps, patch points and statepoints. stackmaps.c runs them.
; `iINT` stands for C's `int`.
declare void @nothing()
declare void @probe()
@kept = global ptr addrspace(1) null

declare void @llvm.experimental.stackmap(i64, i32, ...)
declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)
declare iINT @llvm.experimental.patchpoint.iINT(i64, i32, ptr, i32, ...)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token, i32, i32)
declare iINT @llvm.experimental.gc.result.iINT(token)
declare iINT @llvm.experimental.deoptimize.iINT(...)

; Stack maps

define void @kinds(iINT %a) {
  %local = alloca i32
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 0, iINT %a, i32 7, i32 -5, i64 81985529216486895, i64 81985529216486895, ptr null, ptr %local)
  ret void
}

define void @crowded(ptr %cell) {
  %v0 = load volatile iINT, ptr %cell
  %v1 = load volatile iINT, ptr %cell
  %v2 = load volatile iINT, ptr %cell
  %v3 = load volatile iINT, ptr %cell
  %v4 = load volatile iINT, ptr %cell
  %v5 = load volatile iINT, ptr %cell
  %v6 = load volatile iINT, ptr %cell
  %v7 = load volatile iINT, ptr %cell
  %v8 = load volatile iINT, ptr %cell
  %v9 = load volatile iINT, ptr %cell
  %v10 = load volatile iINT, ptr %cell
  %v11 = load volatile iINT, ptr %cell
  %v12 = load volatile iINT, ptr %cell
  %v13 = load volatile iINT, ptr %cell
  %v14 = load volatile iINT, ptr %cell
  %v15 = load volatile iINT, ptr %cell
  %v16 = load volatile iINT, ptr %cell
  %v17 = load volatile iINT, ptr %cell
  %v18 = load volatile iINT, ptr %cell
  %v19 = load volatile iINT, ptr %cell
  %v20 = load volatile iINT, ptr %cell
  %v21 = load volatile iINT, ptr %cell
  %v22 = load volatile iINT, ptr %cell
  %v23 = load volatile iINT, ptr %cell
  %v24 = load volatile iINT, ptr %cell
  %v25 = load volatile iINT, ptr %cell
  %v26 = load volatile iINT, ptr %cell
  %v27 = load volatile iINT, ptr %cell
  %v28 = load volatile iINT, ptr %cell
  %v29 = load volatile iINT, ptr %cell
  %v30 = load volatile iINT, ptr %cell
  %v31 = load volatile iINT, ptr %cell
  %v32 = load volatile iINT, ptr %cell
  %v33 = load volatile iINT, ptr %cell
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 2, i32 0, iINT %v0, iINT %v1, iINT %v2, iINT %v3, iINT %v4, iINT %v5, iINT %v6, iINT %v7, iINT %v8, iINT %v9, iINT %v10, iINT %v11, iINT %v12, iINT %v13, iINT %v14, iINT %v15, iINT %v16, iINT %v17, iINT %v18, iINT %v19, iINT %v20, iINT %v21, iINT %v22, iINT %v23, iINT %v24, iINT %v25, iINT %v26, iINT %v27, iINT %v28, iINT %v29, iINT %v30, iINT %v31, iINT %v32, iINT %v33)
  ret void
}

define void @dynamic(iINT %size) {
  %local = alloca i8, iINT %size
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

define void @filled_shadow(ptr %cell, iINT %a) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 12, i32 8, iINT %a)
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  ret void
}

define void @no_shadow(ptr %cell, iINT %a) {
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
  store volatile iINT %a, ptr %cell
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

define iINT @calls_address(iINT %a) {
  %sum = call iINT (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.iINT(i64 24, i32 48, ptr inttoptr (i32 805306368 to ptr), i32 10, iINT %a, iINT 2, iINT 3, iINT 4, iINT 5, iINT 6, iINT 7, iINT 8, iINT 9, iINT %a, i32 99)
  %more = add iINT %sum, %a
  ret iINT %more
}

define iINT @any_register(iINT %a, iINT %b) {
  %answer = call anyregcc iINT (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.iINT(i64 30, i32 16, ptr null, i32 3, iINT %a, iINT %b, iINT 77, i32 5)
  %sum = add iINT %answer, %a
  ret iINT %sum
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

define ptr addrspace(1) @stays_in_slot(ptr addrspace(1) %object, iINT %count) gc "statepoint-example" {
entry:
  %before = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 45, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %object)]
  %first = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %before, i32 0, i32 0)
  br label %loop
loop:
  %current = phi ptr addrspace(1) [%first, %entry], [%moved, %loop]
  %left = phi iINT [%count, %entry], [%less, %loop]
  %within = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 46, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %current)]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %within, i32 0, i32 0)
  %less = sub iINT %left, 1
  %is.done = icmp eq iINT %less, 0
  br i1 %is.done, label %done, label %loop
done:
  %after = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 47, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %moved)]
  %last = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %after, i32 0, i32 0)
  ret ptr addrspace(1) %last
}

define ptr addrspace(1) @results_elsewhere(ptr addrspace(1) %object, iINT %wanted) gc "statepoint-example" {
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 48, i32 0, ptr elementtype(iINT ()) @probe, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %object)]
  %is.wanted = icmp ne iINT %wanted, 0
  br i1 %is.wanted, label %used, label %unused
used:
  %offset = call iINT @llvm.experimental.gc.result.iINT(token %token)
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 0)
  %inner = getelementptr i8, ptr addrspace(1) %moved, iINT %offset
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

define void @transition(iINT %a) gc "statepoint-example" {
  %local = alloca i32
  %called = call fastcc token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 60, i32 0, ptr elementtype(void ()) @nothing, i32 0, i32 1, i32 0, i32 0) ["gc-transition"(iINT %a, i32 3), "deopt"(i32 11, ptr %local)]
  %patched = call fastcc token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 61, i32 20, ptr elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0) ["deopt"()]
  ret void
}

define iINT @with_state(iINT %a) {
  %answer = call iINT @probe() ["deopt"(i32 12, iINT %a)]
  ret iINT %answer
}

define iINT @gives_up(iINT %a) {
  %answer = call iINT (...) @llvm.experimental.deoptimize.iINT(i32 41, double 2.5) ["deopt"(i32 13, iINT %a)]
  ret iINT %answer
}
