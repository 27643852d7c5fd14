@ Each addend lies in the bits that are filled in. The address of a function is odd, but a branch to it is not.
        .syntax unified
        .globl _start, function, label
        .weak absent
        .thumb_func
_start: bl      function
        bl      function + 0x40
        bl      _start - 0x1000
        b       function
        beq     function
        bne     function
        ldr     r2, =function
        ldr     r3, =far + 0x1234
        .ltorg
        .thumb_func
function: bx    lr
        .p2align 2
label:  .long   local(TPOFF), local(TPOFF) + 8, function(target1), absent
        .data
        .long   far, far - ., far - 8, function, function - ., label
        .reloc  ., R_ARM_PREL31, far
        .long   0x80000010
        .section .tdata, "awT"
        .long   0
local:  .long   1
