# The low half of `datum` is negative, so `ha` differs from `hi`. A store has its offset in two pieces.
        .globl _start
_start: l.movhi r3, hi(datum + 0x7abc)
        l.ori   r3, r3, lo(datum + 0x7abc)
        l.movhi r3, ha(datum + 0x7abc)
        l.addi  r4, r3, lo(datum + 0x7abc)
        l.lhs   r4, lo(datum + 0x7abc)(r3)
        l.sw    lo(datum + 0x7abc)(r3), r31
        l.adrp  r3, far
        l.ori   r4, r3, po(far)
        l.lwz   r4, po(far)(r3)
        l.sb    po(far)(r3), r4
        l.movhi r3, tpoffhi(local)
        l.ori   r3, r3, tpofflo(local)
        l.movhi r3, tpoffha(local)
        l.lwz   r4, tpofflo(local)(r3)
        l.sh    tpofflo(local)(r3), r4
        l.jal   far
        l.jal   plt(far)
        l.j     far
        l.bf    far
        l.bnf   far
        .data
datum:  .long far, far - .
        .section .tdata, "awT"
        .space 0x9000
local:  .long 1
