// The lower bits of a constant go to other bits in nearly every instruction, and in a duplex.
        .globl _start
_start: nop
        r0 = ##datum + 0x3f
        r20 = add(r21, ##datum + 0x2b)
        r20 = memw(r21 + ##datum + 0x35)
        memw(r21 + ##datum + 0x2d) = r22
        r20 = memub(##datum + 0x3b)
        memw(##datum + 0x3c) = r22
        if (p0) r20 = memw(r21 + ##datum + 0x27)
        if (p0) memw(##datum + 0x34) = r22
        if (p1) r20 = ##datum + 0x39
        r21:20 = combine(r1, ##datum + 0x33)
        r20 = mux(p0, ##datum + 0x31, #1)
        p0 = cmp.eq(r20, ##datum + 0x2f)
        p0 = cmp.gtu(r20, ##datum + 0x37)
        r20 = memw(r21 << #2 + ##datum + 0x3d)
        memw(r21 + #4) = ##datum + 0x3e
        r20 = add(pc, ##datum@PCREL)
        r20 = add(r21, ##local@TPREL)
        { r0 = ##datum + 0x29; r1 = #1 }
        r0.l = #lo(datum)
        r0.h = #hi(datum)
        { r20 = #1; call far }
        { r20 = #1; jump ##far }
        if (p0) jump far
        { p0 = cmp.eq(r0, #0); if (p0.new) jump:nt far }
        .data
datum:  .word far, far - .
        .section .tdata, "awT"
local:  .word 1
