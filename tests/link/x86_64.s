# Relocations that compiled programs seldom have.
        .globl _start
_start: movl $datum, %eax
        movq $datum - 0x100000, %rax
        movabsq $far, %rax
        movb $small, %al
        movw $small, %ax
        cmpl $1, datum(%rip)
        movq %fs:local@TPOFF, %rax
        .byte 0x66
        leaq local@TLSGD(%rip), %rdi
        .byte 0x66, 0x66, 0x48
        call __tls_get_addr@PLT
        jmp far
        .data
datum:  .byte _start - . + 0x1000
        .word far - .
        .long far - .
        .quad far - ., local@TPOFF
        .section .tdata, "awT"
        .balign 32
local:  .long 1
