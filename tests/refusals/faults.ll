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

define void @unknown_letter(ptr %p, i32 %x) {
  call void asm "nop", "k"(i32 %x)
  ret void
}

define void @not_a_constant(ptr %p, i32 %x) {
  call void asm "nop", "i"(i32 %x)
  ret void
}

define void @out_of_range(ptr %p, i32 %x) {
  call void asm "nop", "I"(i32 32)
  ret void
}

define void @too_wide(ptr %p, i32 %x) {
  call void asm "nop", "x"(<8 x float> zeroinitializer)
  ret void
}

define void @unknown_register(ptr %p, i32 %x) {
  call void asm "nop", "{wax}"(i32 %x)
  ret void
}

define void @unknown_clobber(ptr %p, i32 %x) {
  call void asm "nop", "~{wax}"()
  ret void
}

define void @unknown_modifier(ptr %p, i32 %x) {
  call void asm "nop ${0:y}", "r"(i32 %x)
  ret void
}

define void @misplaced_modifier(ptr %p, i32 %x) {
  call void asm "nop ${0:h}", "{si}"(i32 %x)
  ret void
}

define void @missing_operand(ptr %p, i32 %x) {
  call void asm "nop $1", "r"(i32 %x)
  ret void
}

define void @missing_argument(ptr %p, i32 %x) {
  call void asm "nop", "r,r"(i32 %x)
  ret void
}

define void @missing_result(ptr %p, i32 %x) {
  call void asm "nop", "=r"()
  ret void
}

define void @tied_to_input(ptr %p, i32 %x) {
  call void asm "nop", "r,0"(i32 %x, i32 %x)
  ret void
}

define void @one_register_twice(ptr %p, i32 %x) {
  call void asm "nop", "a,{eax}"(i32 %x, i32 1)
  ret void
}

define void @too_many_registers(ptr %p, i32 %x) {
  call void asm "nop", "Q,Q,~{ax},~{bx},~{cx}"(i32 %x, i32 1)
  ret void
}

define void @gap_in_float_stack(ptr %p, i32 %x) {
  call void asm "nop", "u"(double 1.0)
  ret void
}

define void @frame_pointer(ptr %p, i32 %x) "frame-pointer"="all" {
  call void asm "nop", "~{rbp}"()
  ret void
}

define void @naked_with_locals(ptr %p, i32 %x) naked {
  %local = alloca i32
  store volatile i32 %x, ptr %local
  ret void
}

define void @allocated_register(ptr %p, i32 %x) {
  %r = call i64 @llvm.read_register.i64(metadata !{!"rbx"})
  ret void
}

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

@chosen = ifunc void (), ptr @chosen

define void @pair(ppc_fp128 %b) {
  ret void
}

define void @wide_registers(<16 x float> %v) "target-features"="+avx512f" {
  ret void
}

declare anyregcc i128 @anywhere()
define i128 @no_patch_point() {
  %a = call anyregcc i128 @anywhere()
  %b = add i128 %a, 1
  ret i128 %b
}

define void @profiled() "instrument-function-entry-inlined"="tally" {
  ret void
}

@here = global i8 0
@shadow = global i64 xor (i64 ptrtoint (ptr @here to i64), i64 4096)

define void @inline_copy(ptr %to, ptr %from, i64 %length) {
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret void
}
