// Relocations that compiled programs seldom have.
        .globl _start
        .weak absent
_start: movz x0, #:abs_g3:far
        movk x0, #:abs_g2_nc:far
        movk x0, #:abs_g1_nc:far
        movk x0, #:abs_g0_nc:far
        movz x0, #:abs_g1:far
        adr x0, datum + 1
        ldr x0, datum
        adrp x0, :pg_hi21_nc:datum
        ldrb w1, [x0, :lo12:datum + 1]
        ldrh w1, [x0, :lo12:datum + 2]
        ldr q1, [x0, :lo12:datum + 16]
        add x0, x0, #:tprel_hi12:local
        add x0, x0, :tprel_lo12_nc:first
        ldr w1, [x0, :tprel_lo12_nc:local]
        tbz x0, #3, far
        b.ne far
        bl absent
        .data
        .balign 16
datum:  .hword far - ., small
        .word far - ., far@PLT - ., far
        .xword far - .
        .section .tdata, "awT"
        .balign 32
first:  .zero 0x1230
local:  .word 1
