# Relocations that compiled programs seldom have. llvm-mc marks the padding for a linker to shorten.
        .option relax
        .globl _start
_start: lui a0, %hi(datum + 0x7fc)
        addi a0, a0, %lo(datum + 0x7fc)
        sw a0, %lo(datum)(a0)
        lui a0, %tprel_hi(local)
        add a0, a0, tp, %tprel_add(local)
        sd a1, %tprel_lo(local)(a0)
near:   c.beqz a0, aligned
        xori a0, a0, 1
        .balign 16
        beq a0, a1, _start
        .balign 8
aligned: c.j near
        jal near
        call far
end:
        .data
datum:  .byte end - near
        .half end - _start
        .word end - aligned, far - .
        .quad end - near, far + 3
        .uleb128 end - _start
        .section .tdata, "awT"
        .zero 0x900
local:  .quad 1
