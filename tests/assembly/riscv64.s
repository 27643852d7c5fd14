# The aliases, pseudo-instructions, modifiers and directives of RISC-V's assembly manual.
	.option norelax
	.attribute arch, "rv64gc"
	.text
	.globl start
	.variant_cc start
start:	ADD x10, x11, fp
	further = start + 2
	. = . + 2
	li a0, -2048; li a1, 0x12345000; li a2, 0xffffffff
	mv a0, a1; move a0, s11
	not a0, a1; neg a0, a1; negw a0, a1
	sext.b a0, a1; sext.h a0, a1; sext.w a0, a1
	zext.b a0, a1; zext.h a0, a1; zext.w a0, a1
	seqz a0, a1; snez a0, a1; sltz a0, a1; sgtz a0, a1
	sgt a0, a1, a2; sgtu a0, a1, a2
	add a0, a1, 100; and a0, a1, -4; sll a0, a1, 3; sraw a0, a1, 31; sltu a0, a1, 9
	slli a0, a1, 0; mulhsu a0, a1, a2
	add a0, zero, a1; add a0, a1, a0; addiw a0, zero, 3
	lw a0, (a1); sd a0, 8 * 3(sp); lbu t0, - 1 ( t1 )

# Addresses
	lla a0, outside; la a1, outside; lga a2, outside
	.option push
	.option pic
	la a1, outside
	.option pop
	la.tls.ie a0, in_thread; la.tls.gd a0, in_thread
	ld a0, outside; sw a0, outside + 4, t0; fld fa0, outside, t0
	lui a0, %hi(outside); addi a0, a0, %lo(outside); sb a1, %lo(outside + 1)(a0)
	lui a0, %hi(0x12345fff); addi a1, a0, %lo(0x12345fff)
1:	auipc a0, %pcrel_hi(outside); lw a1, %pcrel_lo(1b)(a0); sw a1, %pcrel_lo(1b)(a0)
	lui a0, %tprel_hi(in_thread); add a0, a0, tp, %tprel_add(in_thread)
	lw a1, %tprel_lo(in_thread)(a0); sw a1, %tprel_lo(in_thread)(a0)
2:	auipc a0, %tlsdesc_hi(in_thread); ld a1, %tlsdesc_load_lo(2b)(a0)
	addi a0, a0, %tlsdesc_add_lo(2b); jalr t0, 0(a1), %tlsdesc_call(2b)
	auipc a0, 16

# Control
1:	beqz a0, 1b; bnez t0, 2f; blez a0, 1b; bgez a0, 1b; bltz a0, 1b; bgtz a0, 1b
	bgt a0, a1, 1b; ble a0, a1, 1b; bgtu a0, a1, 2f; bleu a0, a1, 2f
	beq a0, a1, . + 8; bne a0, a1, 12
2:	j 1b; jal 1b; jal t0, 1b; jal zero, 2b; j outside
	jr ra; jr 8(a0); jalr a0; jalr t0, a0; jalr t0, 4(a0); jalr t0, a0, 4; ret
	call outside; call outside@plt; call t2, outside; tail outside; jump outside, t3

# Atomics, floats and the system
	fence; fence r, rw; fence io, w; fence.i; fence.tso
	lr.w a0, (a1); sc.d.aqrl a0, a1, 0(a2); amomaxu.w.aq a0, a1, (a2)
	fmv.s f0, f1; fneg.d fa0, fa1; fabs.s fa0, fa1; fgt.d a0, fa0, fa1; fge.s a0, fa0, fa1
	fadd.s fa0, fa1, fa2, rne; fmadd.d fa0, fa1, fa2, fa3, rup; fdiv.d fa0, fa1, fa2, dyn
	fcvt.w.d a0, fa0; fcvt.lu.s a0, fa0, rtz; fcvt.d.w fa0, a0; fclass.d a0, fa0; fmv.x.s a0, fa0
	frcsr a0; fscsr a0; fsrm a0, a1; fsflagsi 3; rdcycle a0; rdtime a0; rdinstret a0
	csrr a0, mstatus; csrw sepc, a0; csrs 0x7c0, a0; csrci mie, 8; csrw mtvec, 4; csrrs a0, frm, 1
	ecall; ebreak; wfi; mret; sfence.vma; sfence.vma a0; unimp

# Compressed instructions, by name and not at all
	c.li a0, -1; c.lui a0, 0xfffff; c.addi a0, 3; c.addi16sp sp, -64; c.addi4spn a0, sp, 8
	c.mv a0, a1; c.add a0, a1; c.and a0, a1; c.srai a0, 4; c.nop; c.nop 3
	c.lw a0, 4(a1); c.sdsp ra, 8(sp); c.fld fa0, 8(a1); c.jr a0; c.beqz a0, 2f; c.j 2f
2:	.option push
	.option norvc
	nop; addi sp, sp, -16; ld ra, 8(sp); beqz a0, 2b; j 2b; ret; ebreak; unimp
	.option pop
	nop

	.insn r OP, 0, 0x20, a0, a1, a2
	.insn r4 0x43, 7, 1, fa0, fa1, fa2, fa3
	.insn i CUSTOM_0, 2, a0, -4(a1)
	.insn s STORE, 3, a0, 8(sp)
	.insn b BRANCH, 1, a0, a1, 2b
	.insn u LUI, a0, 5
	.insn j JAL, ra, 2b
	.insn 0x00000013
	.insn 2, 0x0001

	.data
	.half 1
	.align 3
	.word outside, outside - start, %pltpcrel(outside)
	.dword outside
