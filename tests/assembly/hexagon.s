// Each alias, spelling, directive and modifier of Hexagon, and each rule of its packets.

	.attribute 4, 67
	.attribute 10, 1
	.text
	.falign
start:
// Spellings
	R0 = ADD(R1, R2)
	sp = add(fp, #-8)
	r0 = lr
	r1:0 = lr:fp
	r0 = memw(r1)
	memb(r1) = r0
	memw(r1) += #1
	memh(r1) = #-3
	if (p0) r0 = memub(r1)
	dcfetch(r0)
	allocframe(#16)
	allocframe(r29,#16):raw
	r31:30 = deallocframe(r30):raw
	r31:30 = dealloc_return(r30):raw
	if (!p1) dealloc_return
	if (p0) jump start
	if (!p2) jumpr r3
	trap1(#2)
	c6 = r0
	m1:0 = r1:0
	r1:0 = upcycle
	p3:0 = r0
	lc0 = r1
	r0 = pc

// Pseudo-instructions
	r0 = neg(r1)
	r0 = not(r1)
	r0 = zxtb(r1)
	p0 = p1
	r1:0 = r3:2
	r1:0 = #-5
	r1:0 = #5
	if (p0) r0 = r1
	if (!p0) r1:0 = r3:2
	p0 = cmp.lt(r1,r2)
	p0 = cmp.ltu(r1,r2)
	p0 = cmp.ge(r1,#5)
	p0 = cmp.geu(r1,#5)
	p0 = cmp.geu(r1,#0)
	r0 = mpyi(r1,#7)
	r0 = mpyi(r1,#-7)
	r0 = mpyi(r1,##1000)
	r0 = mpyui(r1,r2)

// Extenders
	r0 = ##1
	r0 = #0x12345678
	r0 = #0xffffffff
	p0 = cmp.gtu(r0,##0xfffffff0)
	r1:0 = combine(##1,#2)
	r1:0 = combine(#1,##2)
	r0 = memw(r1+##4)
	r0 = memw(r1+#0x10000)
	memw(r1+##400) |= r2
	memb(r1+#1) = ##1000
	r0 = memw(r1=##0x1000)
	memd(r1<<#3+##0x1000) = r3:2
	if (p0) memh(##0x1000) = r0.h
	jump ##start
	loop0(##start,r1)
	{ immext(#64); r0 = ##65 }

// Symbols
	r0 = ##datum
	r0 = add(r1,##datum+4)
	r0 = and(r1,##datum)
	p0 = cmp.gtu(r1,##datum)
	r0 = mux(p0,##datum,r1)
	if (p0) r0 = ##datum
	if (p0) r0 = memw(r1+##datum)
	r0 = memw(##datum)
	r0 = memw(gp+#datum)
	memb(#datum) = r0
	r0.h = #hi(datum)
	r0.l = #lo(datum)
	r0.h = #HI(0x12345678)
	r0.l = #LO(0x12345678)
	{ r9 = r8; r0 = add(pc,##datum@PCREL) }
	r0 = memw(r1+##datum@GOT)
	r0 = add(r1,##datum@GOTREL)
	r0 = ##local@TPREL
	r0 = add(r1,##local@DTPREL)
	r0 = memw(##local@IE)
	r0 = memw(r1+##local@IEGOT)
	r0 = add(r1,##local@GDGOT)
	r0 = add(r1,##local@LDGOT)
	{ r0 = ##datum; r1 = r2 }
	call routine
	call routine@PLT
	call local@GDPLT
	call local@LDPLT
	call ##local@GDPLT
	jump routine
	if (p0) call routine
	loop1(routine,#3)
	{ p0 = cmp.eq(r1,#3); if (p0.new) jump:nt routine }
	{ if (p0) jump routine; r8 = r9; r10 = r11; r12 = r13 }

// Packets
1:	{
		r8 = memw(r9+#0)
		r10 = mpyi(r11,r12)
		r13 = add(r14,r15)
	}
	{ memw(r8+#0) = r9; r10 = memw(r11+#0) }
	{ memw(r8+#0) = r9; r10 = memw(r11+#0) }:mem_noshuf
	{ memw(r8+#0) = r9; memb(r10+#0) = r11 }
	{ if (p0) jump 1b; jump start }
	{ memw(r8+#0) = r9.new; r9 = ##100000; r10 = #1 }
	{ if (p0) r8 = #1; if (!p0) r8 = #2; if (!p0) memb(r9++#1) = r8.new }
	{ r8 = memw(r9+#0); if (!cmp.gtu(r8.new,#9)) jump:t 1b }
	{ p0 = cmp.eq(r8,r9); p0 = cmp.gt(r8,r10); if (p0.new) r11 = #1 }
	{ r8 = #1 }:endloop0
	{ r8 = #1 }:endloop1
	{ r8 = #1 }:endloop0:endloop1
	{ r0 = #1; r1 = #2 } :endloop01
	{ r8 = #1 } { r9 = #2 }

// Compounds and duplexes
	{ p1 = tstbit(r1,#0); if (!p1.new) jump:t 1b }
	{ if (p0.new) jump:nt 1b; p0 = cmp.gt(r16,#-1) }
	{ r1 = #5; jump 1b }
	{ r1 = r2; jump 1b }
	{ r0 = memw(r1+#0); r2 = memub(r3+#1) }
	{ memd(r29+#-16) = r17:16; allocframe(#8) }
	{ r17:16 = memd(r29+#0); dealloc_return }
	{ r0 = #-1; jumpr r31 }
	{ r0 = add(r0,##1000); r1 = and(r2,#255) }
	{ r8 = ##100000; r0 = #1; r1 = #2; r9 = #3 }

	.data
	.half 1, datum
	.align 8
	.word datum, datum@GOTREL, local@TPREL, local@DTPREL, datum@PCREL, routine - .
	.byte datum
