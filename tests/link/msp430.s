; Each relocation, in the first and in the second word after an instruction's own.
        .globl _start
_start: mov #datum + 2, r12
        mov &datum, &far
        mov datum(r4), far(r5)
        mov datum, r12
        mov r12, datum
        mov.b far, datum + 1
        call #far
        br #far
        jmp onward
        jne onward
        .section .text.onward, "ax"
        .globl onward
onward: jmp _start
        .data
datum:  .short far, datum
        .long far
        .byte small
