; Each operation on `bfloat` rounds once, to the nearest even.
; needs: 32-bit-registers

@constants = constant [2 x bfloat] [bfloat 0xR3F81, bfloat -2.5]

define void @narrow(ptr %out, double %wide, float %single, i64 %whole) {
  %a = fptrunc double %wide to bfloat
  %b = fptrunc float %single to bfloat
  %c = sitofp i64 %whole to bfloat
  %d = uitofp i64 %whole to bfloat
  %1 = insertelement <4 x bfloat> poison, bfloat %a, i32 0
  %2 = insertelement <4 x bfloat> %1, bfloat %b, i32 1
  %3 = insertelement <4 x bfloat> %2, bfloat %c, i32 2
  %4 = insertelement <4 x bfloat> %3, bfloat %d, i32 3
  store <4 x bfloat> %4, ptr %out, align 2
  ret void
}

define i32 @compute(ptr %out, ptr %in) {
  %both = load <2 x bfloat>, ptr %in, align 2
  %a = extractelement <2 x bfloat> %both, i32 0
  %b = extractelement <2 x bfloat> %both, i32 1
  %products = fmul <2 x bfloat> %both, <bfloat 0xR3F81, bfloat -2.5>
  %sum = fadd bfloat %a, %b
  %negated = fneg bfloat %sum
  %magnitude = call bfloat @llvm.fabs.bf16(bfloat %a)
  %fused = call bfloat @llvm.fmuladd.bf16(bfloat %magnitude, bfloat 2.0, bfloat %b)
  %1 = insertvalue { <2 x bfloat>, bfloat, bfloat } poison, <2 x bfloat> %products, 0
  %2 = insertvalue { <2 x bfloat>, bfloat, bfloat } %1, bfloat %negated, 1
  %3 = insertvalue { <2 x bfloat>, bfloat, bfloat } %2, bfloat %fused, 2
  store { <2 x bfloat>, bfloat, bfloat } %3, ptr %out, align 2
  %is_less = fcmp olt bfloat %a, %b
  %wide = fpext bfloat %a to double
  %from_wide = fptosi double %wide to i32
  %from_b = fptosi bfloat %b to i32
  %least = select i1 %is_less, i32 %from_wide, i32 %from_b
  ret i32 %least
}
