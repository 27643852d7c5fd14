# Each spelling, directive and modifier of OpenRISC.

	.text
	.align 4
start:
# Spellings
	l.add sp,fp,lr
	l.nop
	l.nop 0x10
	l.movhi r0, 0
	l.movhi r3, -1
	l.addi r3, r4, 0xffff
	l.ori r3, r4, -1
	l.lwz r3, 0x8000(r4)
	l.slli r3, r4, 63
	l.mtspr r3, r4, 0xffff
	l.mfspr r3, r4, 17
	l.rfe; l.csync
# Modifiers of numbers
	l.movhi r3, hi(0x1234abcd)
	l.movhi r3, ha(0x1234abcd)
	l.ori r3, r3, lo(0x1234abcd)
	l.addi r3, r3, lo(0x1234abcd)
	l.lwz r3, lo(0x1234abcd)(r3)
	l.sw lo(0x1234abcd)(r3), r4
# Modifiers of symbols
	l.movhi r3, hi(outside)
	l.movhi r3, ha(outside + 4)
	l.ori r3, r3, lo(outside)
	l.addi r3, r3, lo(outside + 4)
	l.lbs r3, lo(outside)(r3)
	l.sb lo(outside)(r3), r4
	l.adrp r3, outside
	l.ori r3, r3, po(outside)
	l.lwz r3, po(outside)(r3)
	l.sw po(outside)(r3), r4
	l.movhi r3, tpoffhi(own)
	l.movhi r3, tpoffha(own)
	l.addi r3, r3, tpofflo(own)
	l.lwz r3, tpofflo(own)(r3)
	l.sw tpofflo(own)(r3), r4
# Jumps. The assembler leaves their slots alone.
	l.j start
	l.bf 1f
	l.bnf 8
1:	l.jal start
	l.jal outside
	l.jal plt(outside)
	l.j outside
	l.bf outside

	.data
	.byte 1, outside
	.short 0x102
	.short outside, 0
	.word 0x1020304, outside, outside - .
	.quad 0x102030405060708
	.float 1.5
	.double 1.5
