# The program of board.ld.
        .section .vectors, "a"
        .word stack_top, reset, on_fault, on_timer

        .section .text.timer, "ax"
        .globl on_timer, on_any, reset
on_timer: ret

        .section .text.any, "ax"
on_any: j on_any

        .section .text.unused, "ax"
unused: call reset

        .section .text.reset, "ax"
        .type reset, @function
reset:  lla a0, data_start
        lla a1, data_load
        lla a2, greeting
        lw a3, count
        sw a3, zeros, t0
        tail on_any
        .size reset, . - reset

        .section .rodata.greeting, "a"
greeting: .asciz "a greeting that is long enough to cross into the next 64 KiB"

        .data
count:  .word 7
        .quad greeting

        .bss
zeros:  .zero 100

        .section .junk, "a"
        .word 1
