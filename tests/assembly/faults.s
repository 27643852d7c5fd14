/* Each paragraph is a file with one fault. It is for RISC-V, unless it names a target first. */

	addi a0, a0, 5000

	lw a0, 4(f1)

	add a0, a1

	sllw a0, a1, a2, a3

	adid a0, a0, 1

	fadd.d fa0, fa1, fa2, up

	lui a0, %lo(place)

	addi a0, a0, place

	.option push
	.option norvc
	c.nop

	.option vector

	.attribute arch, "rv64imafd"

	.altmacro

twice:
twice:

	j 1f

	j far
	.zero 1 << 21
far:

	j odd
	.byte 0
odd:

	.byte 256

	.byte 2f - 1f
1:	.zero 300
2:

	.short elsewhere

	.long one * 2

	.long 1 / 0

	.if later
	.endif
later:

	.if 1
	nop

	.macro load register
	li \register, 1
	.endm
	load f0

	.macro needs value:req
	.endm
	needs

	.rept 2
	nop

	.bss
	.byte 1

	.section .mine, "a"
	.section .mine, "aw"

	.org 8
	.org 4

	.cfi_offset ra, -8

	.cfi_startproc
	.cfi_offset none, -8

	.loc 1 2

	.ascii "no end

	.include "absent.s"

# 40 "boot.S"
	nop
	.error "not this board"

/* x86_64 */
	mov $1, (%rax)

/* x86_64 */
	movb %ah, %sil

/* aarch64 */
	ldr x0, [w1, #8]

/* hexagon */
	{ r0 = #1; r1:0 = combine(r2,r3) }

/* hexagon */
	{ r0 = asl(r1,#1); r2 = asl(r1,#2); r3 = asl(r1,#3) }

/* hexagon */
	{ r8 = ##100000; r9 = ##200000; r10 = #1 }

/* hexagon */
	{ if (p0) r0 = #1; memw(r1+#0) = r0.new }

/* hexagon */
	{ r0 = #1; trap0(#1) }

/* hexagon */
1:	{ jump 1b }:endloop0

/* hexagon */
	{ r8 = #1; r9 = #1; r10 = #1; if (p0) jump 1f }
	.fill 70000
1:

/* hexagon */
	{ r0 = #1

	.if 1
	.else
	.else
	.endif

	.section .strings, "aMS", @progbits, 1
	.section .strings, "aMS", @progbits, 2

	.section .table, "aw", @progbits
	.section .table, "aw", @nobits

	.cfi_startproc
	.cfi_restore_state
