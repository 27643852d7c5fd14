; Each paragraph is a module with one fault. messages.txt has what is said about each.

int main() { return 0; }

define i32 @truncated(i32 %a) {
  %b = add i32 %a,

define i32 @unknown_instruction(i32 %a) {
  %b = plus i32 %a, 1
  ret i32 %b
}

define i32 @undefined_value() {
  ret i32 %nothing
}

define i32 @defined_twice(i32 %a) {
  %a = add i32 1, 2
  ret i32 %a
}

define i64 @wrong_type(i32 %a) {
  %b = add i64 %a, 1
  ret i64 %b
}

define float @integer_operation(float %a) {
  %b = add float %a, %a
  ret float %b
}

define i32 @not_dominated(i1 %c) {
  br i1 %c, label %left, label %join
left:
  %x = add i32 1, 2
  br label %join
join:
  ret i32 %x
}

define i32 @short_phi(i1 %c) {
entry:
  br i1 %c, label %left, label %join
left:
  br label %join
join:
  %x = phi i32 [ 1, %left ]
  ret i32 %x
}

define void @undeclared() {
  call void @absent()
  ret void
}

define i32 @typed_pointer(i32* %p) {
  ret i32 0
}

target triple = "aarch64-linux-gnu"

define void @assembly() {
  call void asm sideeffect "nop", ""()
  ret void
}

module asm "nop"

define void @scalable(<vscale x 4 x i32> %v) {
  ret void
}

define void @unknown_intrinsic() {
  call void @llvm.no.such.thing()
  ret void
}

define i32 @list(ptr %list) {
  %next = va_arg ptr %list, i32
  ret i32 %next
}

@chosen = ifunc void (), ptr @resolver

define void @brain(bfloat %b) {
  ret void
}

define <8 x float> @wide_registers(<8 x float> %v) "target-features"="+sse2,+avx" {
  ret <8 x float> %v
}

declare anyregcc i128 @anywhere()
define i128 @no_patch_point() {
  %a = call anyregcc i128 @anywhere()
  %b = add i128 %a, 1
  ret i128 %b
}

define void @profiled() "instrument-function-entry-inlined"="mcount" {
  ret void
}

define void @inline_copy(ptr %to, ptr %from, i64 %length) {
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret void
}
