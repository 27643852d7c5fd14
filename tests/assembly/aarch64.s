// The aliases, pseudo-instructions, operators and directives of AArch64's assembly language.
	.arch armv8-a
	.cpu cortex-a53
	.arch_extension simd
	.text
	.globl start
	.variant_pcs start
count	.req x9
start:	.cfi_startproc
	paciasp
	.cfi_negate_ra_state
	STP FP, LR, [SP, #-16]!
	add count, count, 1
	.unreq count

// Arithmetic
	add x0, x1, #-5; sub w0, w1, #-4096; adds x0, sp, #8192; subs w0, w1, #-1, lsl #12
	add x0, x1, #1, lsl #12; add x0, x1, #7, lsl #0; add x0, x1, #(3 * 4)
	cmp x0, #-1; cmn w0, #4096; cmp sp, x1; cmp x0, w1, sxtw #2; cmn x0, x1, asr 3
	add sp, sp, x1; sub x0, sp, x1, lsl #2; add wsp, w0, w1; add x0, x1, w2, UXTB
	add x0, x1, x2, lsl #0; add x0, x1, x2, sxtx
	neg x0, x1; negs w0, w1, lsl #1; ngc x0, x1; ngcs w0, w1
	mul x0, x1, x2; mneg w0, w1, w2; smull x0, w1, w2; umnegl x0, w1, w2

// Logic and moves
	and w0, w1, #-16; orr x0, x1, 0xff00; eor sp, x1, #1; tst w0, #0x80000000; tst x0, x1, ror #3
	bic x0, x1, #7; bics w0, w1, #1; orn w0, w1, #0xff; eon x0, x1, #1; mvn w0, w1, lsr #4
	mov x0, x1; mov w0, wzr; mov xzr, x1; mov sp, x0; mov w0, wsp
	mov x0, #0x10000; mov x0, #-2; mov w0, #0xffffffff; mov x0, #0x5555555555555555
	mov sp, #1; mov xzr, #1
	movz x0, #1, lsl #48; movn w0, #0, lsl #0; movk x0, 0xbeef, lsl 16
	movz x0, #:abs_g1:0x12345678; movk x0, #:abs_g0_nc:0x12345678

// Shifts, fields and extensions
	lsl x0, x1, #0; lsr w0, w1, #31; asr x0, x1, #0; ror x0, x1, #0; ror w0, w1, w2; lslv x0, x1, x2
	ubfx x0, x1, #9, #13; sbfx w0, w1, #0, #32; ubfiz x0, x1, #0, #64; sbfiz w0, w1, #3, #5
	bfi x0, x1, #60, #4; bfxil w0, w1, #1, #2; bfc x0, #1, #2; ubfm x0, x1, #1, #2
	sxtb w0, w1; sxth x0, w1; sxtw x0, w1; uxtb x0, w1; uxth w0, w1; uxtw x0, w1
	rev64 x0, x1; rev32 x0, x1

// Conditions and branches
	cset x0, cs; csetm w0, cc; cinc w0, w1, lt; cinv x0, x1, EQ; cneg x0, x1, mi
	csel w0, w1, w2, al; ccmp x0, #31, #15, ne; ccmn w0, w1, 0, hs
1:	b.cs 1b; bcc 1f; beq 1b; b.al 1b; B.NE .+8; b.ne -8; b #8
1:	cbz w0, 1b; cbnz x0, elsewhere; tbz w0, #31, 1b; tbnz x0, #63, elsewhere; b.gt elsewhere
	b elsewhere; bl elsewhere; bl 1b; blr lr; ret x1; ret lr
	adr x0, 1b + 1; adr x0, elsewhere; adr x0, #-4; adrp x0, 1b; adrp x0, #4096

// Loads and stores
	ldr x0, [x1, #1]; ldr x0, [x1, -8]; ldur x0, [x1, #8]; ldr x0, [x1, #0]
	ldrsb w0, [x1], #1; strh wzr, [sp, #-2]!; ldtr w0, [x1]; ldr b0, [x1, #4095]
	ldr x0, [x1, x2]; ldr x0, [x1, x2, lsl #0]; ldr q0, [x1, w2, sxtw 4]; ldrb w0, [x1, x2, lsl #0]
	ldrh w0, [x1, xzr, sxtx #1]; ldr w0, [x1, w2, uxtw #0]
	ldpsw x0, x1, [x2], #8; stnp q0, q1, [x2, #-1024]; ldp s0, s1, [sp]
	ldxr x0, [x1, #0]; stlxrb w2, w0, [sp]; ldaxp w0, w1, [x2]; stxp w3, x0, x1, [x2]; ldarh w0, [x1]
	prfm pldl1keep, [x0]; prfm PSTL2STRM, [x0, #1]; prfm #7, [x0, x1]; prfm plil3keep, 1b
	ldr w0, 1b; ldrsw x0, elsewhere; ldr q0, 1b
	ldr x0, =0x50000; ldr w0, =5; ldr x0, =0x123456789; ldr x1, =elsewhere; ldr w2, =-1
	.ltorg

// Operators
	adrp x0, datum; add x0, x0, :lo12:datum; add x0, x0, #:lo12:datum + 4
	adrp x0, :pg_hi21_nc:datum
	ldrb w0, [x0, :lo12:datum]; ldrsh x0, [x0, #:lo12:datum]; str s0, [x0, :lo12:datum]
	str x0, [sp, :lo12:datum]; ldr q0, [x0, :LO12:datum]; prfm pldl1keep, [x0, :lo12:datum]
	adrp x0, :got:elsewhere; ldr x0, [x0, :got_lo12:elsewhere]
	ldr x0, :got:elsewhere; ldr x0, [x0, #:gotpage_lo15:elsewhere]
	movz x0, #:abs_g3:datum; movk x0, #:abs_g2_nc:datum; movk x0, :abs_g1_nc:datum
	movk w0, #:abs_g0_nc:datum; movz x0, #:abs_g2:datum; movz w0, #:abs_g1:datum
	mov x0, #:abs_g0:datum; movz x0, #:abs_g2_s:datum; movn x0, #:abs_g1_s:datum
	movz x0, #:abs_g0_s:datum; movz x0, #:prel_g3:datum; movz x0, #:prel_g2:datum
	movk x0, #:prel_g2_nc:datum; movz x0, #:prel_g1:datum; movk x0, #:prel_g1_nc:datum
	movz x0, #:prel_g0:datum; movk x0, #:prel_g0_nc:datum

// Thread-local variables
	adrp x0, :tlsdesc:own; ldr x1, [x0, :tlsdesc_lo12:own]; add x0, x0, :tlsdesc_lo12:own
	.tlsdesccall own
	blr x1
	adrp x0, :gottprel:own; ldr x0, [x0, :gottprel_lo12:own]; ldr x0, :gottprel:own
	movz x0, #:gottprel_g1:own; movk x0, #:gottprel_g0_nc:own
	add x0, x0, :tprel_hi12:own; add x0, x0, :tprel_lo12_nc:own; add x0, x0, :tprel_lo12:own
	add x0, x0, :dtprel_hi12:own; add x0, x0, :dtprel_lo12_nc:own; add x0, x0, :dtprel_lo12:own
	ldrb w0, [x0, :tprel_lo12:own]; ldrh w0, [x0, :tprel_lo12_nc:own]
	ldr w0, [x0, :dtprel_lo12:own]; ldr d0, [x0, :dtprel_lo12_nc:own]; ldr q0, [x0, :tprel_lo12:own]
	movz x0, #:tprel_g2:own; movz x0, #:tprel_g1:own; movk x0, #:tprel_g1_nc:own
	movz x0, #:tprel_g0:own; movk x0, #:tprel_g0_nc:own
	movz x0, #:dtprel_g2:own; movz x0, #:dtprel_g1:own; movk x0, #:dtprel_g1_nc:own
	movz x0, #:dtprel_g0:own; movk x0, #:dtprel_g0_nc:own

// Floats
	fmov s0, #0.0; fmov d0, #1; fmov d0, -1.25e+1; fmov v0.4s, #0.125; fmov v0.d[1], x0
	fcmp d0, #0.0; fcmpe s0, s1; fccmp s0, s1, #4, cs; fcsel s0, s1, s2, cc
	fcvtzs w0, d0, #16; ucvtf s0, x0, #64

// Advanced SIMD
	ADD V0.4S, V1.4S, V2.4S; mov v0.8b, v1.8b; mov v0.4s, v1.4s; not v0.16b, v1.16b
	cmle v0.4s, v1.4s, v2.4s; cmlo d0, d1, d2; fcmlt v0.2d, v1.2d, v2.2d; facle s0, s1, s2
	cmeq v0.8b, v1.8b, 0; fcmgt d0, d1, #0; fcmeq v0.2s, v1.2s, #0.0
	sxtl v0.8h, v1.8b; uxtl2 v0.2d, v1.4s; shll v0.4s, v1.4h, #16
	ins v0.s[1], w0; ins v0.b[15], v1.b[3]; umov x0, v0.d[1]; mov w0, v0.s[3]; dup h0, v1.h[7]
	movi v0.4s, 0x80, lsl 24; mvni v0.2s, #1, msl #16; bic v0.8h, #1, lsl #0
	movi d0, #0; movi v0.2d, #0xff00ff00ff00ff00
	fmla v0.2d, v1.2d, v31.d[1]; sqdmull2 v0.4s, v1.8h, v15.h[7]
	tbl v0.16b, {v31.16b - v1.16b}, v2.16b; ext v0.8b, v1.8b, v2.8b, #7
	ld1 {v0.16b-v3.16b}, [x0], #64; st2 {v0.s, v1.s}[3], [x0], x1; ld3r {v0.4h-v2.4h}, [sp], 6

// Expressions where a format has digits
	.set eight, 3
	ldr x0, [x1, x2, lsl #eight]; str w0, [x1, w2, sxtw #(1 + 1)]; add x0, x0, #1, lsl #0xc
	cmeq v0.4s, v1.4s, #(0)

// The system
	svc 0; brk #1000; udf #1; dcps1; eret
	nop; wfe; csdb; hint #34; bti jc; autibsp; xpaclri
	dmb ishld; dsb SY; dsb #4; isb sy; clrex
	mrs x0, tpidr_el0; msr fpcr, x0; mrs x0, cntvct_el0; mrs x0, s3_3_c13_c0_2; msr daifset, #2
	dc zva, x0; ic iallu; ic ivau, x0; tlbi vmalle1is; tlbi vae2, x0; at s1e1r, x0
	sys #0, C7, C5, #0; sysl x0, #1, c2, c3, #4
	.inst 0xd503201f, 0x4e284820
	.cfi_endproc

	.data
datum:	.hword 1, elsewhere, elsewhere - .
	.word 2, elsewhere, elsewhere - .
	.xword 3, elsewhere, elsewhere - .
	.dword 4
	.word elsewhere@PLT - ., elsewhere@GOTPCREL
	.align 4
	.byte 5

	.section .tbss, "awT", @nobits
own:	.zero 16
