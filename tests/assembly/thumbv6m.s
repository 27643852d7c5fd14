@ Each alias, spelling, directive and modifier of Armv6-M.

	.syntax unified
	.cpu cortex-m0
	.thumb
	.code 16
	.fpu softvfp
	.text
	.globl start
	.thumb_func
start:
// Registers and spellings
	MOVS R0, #1
	movs r0, 1
	mov ip, sb
	mov fp, sl
	mov r13, r14
	lsls r0, r1, #0
	lsls r0, #3
	lsrs r0, #32
	asrs r1, r2, #32
	adds r0, r1
	adds r0, r1, #7
	adds r0, #200
	adds r0, r0, #200
	subs r3, r3, #200
	ands r0, r0, r1
	negs r0, r1
	muls r0, r1
	muls r0, r1, r0
	muls r0, r0, r1
	add r0, r0, r8
	add r0, r8, r0
	add r0, sp, r0
	add sp, r1
	add sp, sp, #8
	sub sp, sp, #508
	add r0, pc
	add pc, r1
	mov r0, pc
	mov pc, lr
	cmp r8, r0
	ldr r0, [r1, #0]
	ldr r0, [sp]
	str r0, [sp, #1020]
	ldr r0, [pc, #8]
	dmb
	dsb sy
	isb
	bkpt
	mrs r0, primask
	msr apsr_nzcvq, r1
	msr control, r1
	cpsid i
	.inst.n 0xbf00

// Lists
	push {r4-r7, lr}
	push {r0, r2-r3}
	pop {r4-r7, pc}
	pop {r1}
	stmia r0!, {r1, r2}
	stmea r0!, {r1-r3}
	ldmia r0!, {r1, r2}
	ldmfd r1!, {r0}
	ldm r1, {r0, r1}

// Branches
1:	bcs 1b
	bcc 1b
	beq.n 2f
	bal 1b
	b.n 2f
2:	bl 1b
	bl elsewhere
	bl elsewhere + 8
	b elsewhere
	bne elsewhere

// Literals, from both halves of a word
	ldr r0, value
	ldr r1, value
	adr r2, value
	adr r3, value
	ldr r0, =0x12345678
	ldr r1, =elsewhere + 4
	ldr r2, =0x12345678
	ldr r3, =local
	.ltorg
	.thumb_func
local:	bx lr
	.p2align 3
value:	.word 1
	.thumb_set other, local

	.data
	.word start, local, other, value, elsewhere - 4, elsewhere - .
	.word counter(TPOFF), counter(GOTTPOFF), start(target1)
	.short elsewhere + 2
	.byte elsewhere + 1
